// Makes a run live. The run that was live becomes 'previous', or 'undone' if this is a rollback.
MATCH (next:Run {id: $id}) WHERE next.status <> 'live'
CALL (next) {
  MATCH (run:Run {model: next.model}) WHERE run.status IN ['live', 'previous']
  SET run.status = CASE
    WHEN run.status = 'previous' THEN 'retired'
    WHEN next.restoredBy IS NULL THEN 'previous'
    ELSE 'undone' END
}
SET next.status = 'live', next.metrics = $metrics
REMOVE next.written
