// Returns the identifiers that were, or could have been, an entity's id and are not now.
MATCH (identifier:Identifier)-[:IDENTIFIES]->(entity) WHERE identifier.value <> entity.id
RETURN identifier.value AS key, entity.id AS id
