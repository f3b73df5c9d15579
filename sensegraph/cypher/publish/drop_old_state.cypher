MATCH (run:Run)-[:HAS_STATE]->(state) WHERE run.status IN ['retired', 'failed']
CALL (state) { DETACH DELETE state } IN TRANSACTIONS OF 4 ROWS
