MERGE (job:SensegraphJob)
SET job = $job, job.renewed = timestamp()
