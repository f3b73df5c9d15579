MATCH (job:SensegraphJob {token: $token}) SET job.renewed = timestamp()
