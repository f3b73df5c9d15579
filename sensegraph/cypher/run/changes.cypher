// Returns the kinds of data that have changed since a run read them, or null if none has.
MATCH (run:Run {id: $id}) RETURN run.changed
