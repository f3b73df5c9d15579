// Releases the lease. An unfinished job leaves its node behind, so that the same command can resume it.
MATCH (job:SensegraphJob {token: $token})
REMOVE job.token
WITH job WHERE $finished
DELETE job
