// An unfinished job leaves its node, by which the same command knows to resume.
MATCH (job:SensegraphJob {token: $token})
REMOVE job.token
WITH job WHERE $finished
DELETE job
