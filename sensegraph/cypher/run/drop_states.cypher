MATCH (run:Run)-[:HAS_STATE]->(state) WHERE run.id IN $ids
DETACH DELETE state
