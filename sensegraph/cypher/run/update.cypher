MATCH (run:Run {id: $id}) SET run += $properties
