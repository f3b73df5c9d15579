// Stores one chunk of a run's state, which is a safetensors file.
MATCH (run:Run {id: $id})
MERGE (run)-[:HAS_STATE]->(state:RunState {part: $part})
SET state.data = $data
