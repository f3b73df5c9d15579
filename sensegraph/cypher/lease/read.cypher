MATCH (job:SensegraphJob)
RETURN job {.*, silent: (timestamp() - job.renewed) / 1000.0}
