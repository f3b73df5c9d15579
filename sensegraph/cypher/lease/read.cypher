// Returns the last job, with the seconds since it renewed its lease as `silent`.
MATCH (job:SensegraphJob)
RETURN job {.*, silent: (timestamp() - job.renewed) / 1000.0}
