// Creates an empty node for each chunk of a run's state.
MATCH (run:Run {id: $id})
UNWIND range(0, $parts - 1) AS part
MERGE (run)-[:HAS_STATE]->(:RunState {part: part})
