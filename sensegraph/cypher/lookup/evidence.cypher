// For each space: whether the entity has a vector there, and how much there is to learn one from.
MATCH (entity:Entity {id: $id})
USING INDEX SEEK entity:Entity(id)
OPTIONAL MATCH (sense:Sense)-[:REFERS_TO]->(entity)
RETURN [entity.embedding IS NOT NULL, COUNT { MATCH (entity)-[:LINKS_TO]-(other) RETURN DISTINCT other }] AS links,
       [sense.embedding IS NOT NULL, reduce(sum = 0, n IN [()-[use:HAS_SENSE]->(sense) | use.count] | sum + n)] AS text,
       [entity.factEmbedding IS NOT NULL, entity.factCount] AS facts
