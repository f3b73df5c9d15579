// Stores one chunk of a run's state, which is a safetensors file.
MATCH (run:Run {id: $id})
CREATE (run)-[:HAS_STATE]->(:RunState {part: $part, data: $data})
