// Removes an outdated vector from these entities' senses.
UNWIND $keys AS key
MATCH (sense)-[:REFERS_TO]->(entity:Entity {id: key})
USING INDEX SEEK entity:Entity(id)
REMOVE sense[$property]
