// Says whether a run is being published for the first time, and no data has changed since its job began.
MATCH (run:Run {id: $id})
RETURN run.status = 'publishing' AND run.restoredBy IS NULL AND run.changed IS NULL
