// Returns the name that was loaded for each of these relations' ids, if any was.
UNWIND $ids AS id
MATCH (identifier:Identifier {value: id}) USING INDEX SEEK identifier:Identifier(value)
WHERE identifier.name IS NOT NULL
RETURN id, identifier.name
