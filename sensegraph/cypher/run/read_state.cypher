MATCH (:Run {id: $id})-[:HAS_STATE]->(state)
WITH state ORDER BY state.part
RETURN state.data
