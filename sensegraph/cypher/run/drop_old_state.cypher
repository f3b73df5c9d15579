MATCH (run:Run)-[:HAS_STATE]->(state) WHERE run.status IN $statuses
WITH state LIMIT 4
DETACH DELETE state
RETURN count(*) AS dropped
