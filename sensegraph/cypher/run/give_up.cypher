// Marks as failed the runs that were cut off before they were stored whole, since they cannot be resumed.
// A run of format 1 has no report and does not record whether it was stored whole, so it fails too.
MATCH (run:Run) WHERE run.status = 'storing' OR (run.status = 'publishing' AND run.report IS NULL AND run.restoredBy IS NULL)
SET run.status = 'failed'
