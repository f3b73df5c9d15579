// One chunk of a safetensors file.
MATCH (run:Run {id: $id})
CREATE (run)-[:HAS_STATE]->(:RunState {part: $part, data: $data})
