// Creates a run. Data that has changed since its job began may have come too late for it.
MERGE (run:Run {id: $run.id})
SET run = $run, run.changed = COLLECT { MATCH (job:SensegraphJob) RETURN job.changed }[0]
