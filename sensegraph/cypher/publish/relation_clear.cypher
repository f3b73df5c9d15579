// Removes an outdated vector from these relations.
UNWIND $keys AS key
MATCH (relation:Relation {id: key})
USING INDEX SEEK relation:Relation(id)
REMOVE relation[$property]
