// How many of its vectors the run has copied onto the graph. Null before it has begun.
MATCH (run:Run {id: $id}) RETURN run.written
