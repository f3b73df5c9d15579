// Returns how many of its vectors the run has copied onto the graph, or null if it has not begun.
MATCH (run:Run {id: $id}) RETURN run.written
