// Forgets the changes that were noted on a run, except those made since the running job began.
MATCH (run:Run {id: $id})
SET run.changed = COLLECT { MATCH (job:SensegraphJob) RETURN job.changed }[0]
