// Returns one chunk of a run's state.
MATCH (:Run {id: $id})-[:HAS_STATE]->(state {part: $part})
RETURN state.data
