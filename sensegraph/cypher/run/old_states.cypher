// Returns the chunks of the runs that have one of these statuses.
MATCH (run:Run)-[:HAS_STATE]->(state) WHERE run.status IN $statuses
RETURN run.id, state.part
