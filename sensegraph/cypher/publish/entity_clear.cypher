// Removes an outdated vector from these entities.
UNWIND $keys AS key
MATCH (entity:Entity {id: key})
USING INDEX SEEK entity:Entity(id)
REMOVE entity[$property]
