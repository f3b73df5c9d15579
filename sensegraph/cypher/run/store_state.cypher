// Stores one chunk of a run's state, which is a safetensors file. A null removes the chunk.
MATCH (:Run {id: $id})-[:HAS_STATE]->(state {part: $part})
SET state.data = $data
