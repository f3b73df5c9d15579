// Returns a vector property of these entities, or of their senses if $label is Sense.
UNWIND $ids AS id
MATCH (entity:Entity {id: id})
USING INDEX SEEK entity:Entity(id)
OPTIONAL MATCH (sense:Sense)-[:REFERS_TO]->(entity)
WITH id, CASE $label WHEN 'Sense' THEN sense[$property] ELSE entity[$property] END AS vector
WHERE vector IS NOT NULL
RETURN id, vector
