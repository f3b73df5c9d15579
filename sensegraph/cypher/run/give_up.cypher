// A run that was cut off before it was stored whole cannot be resumed. In format 1, none says that it was.
MATCH (run:Run) WHERE run.status = 'storing' OR (run.status = 'publishing' AND run.report IS NULL AND run.restoredBy IS NULL)
SET run.status = 'failed'
