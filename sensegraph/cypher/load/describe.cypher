// Sets the id, title, mid and name of entities, and their senses' names. Each row is [node, id, title, mid].
UNWIND $entities AS row
MATCH (entity) WHERE elementId(entity) = row[0]
WITH entity, row, COLLECT {
  MATCH (identifier)-[:IDENTIFIES]->(entity) WHERE identifier.name IS NOT NULL
  RETURN identifier.name ORDER BY identifier.value
} AS names
SET entity.id = row[1], entity.title = row[2], entity.mid = row[3],
    entity.name = coalesce(names[0], row[2], row[1])
WITH entity
MATCH (sense)-[:REFERS_TO]->(entity)
SET sense.name = coalesce(entity.title, entity.name)
