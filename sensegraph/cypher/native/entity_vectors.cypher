// Returns a vector property of the entities with these identifiers, or of their senses if $label is Sense.
UNWIND $ids AS id
MATCH (known:Identifier {value: id})-[:IDENTIFIES]->(entity) USING INDEX SEEK known:Identifier(value)
WITH id, CASE $label WHEN 'Sense' THEN [(sense)-[:REFERS_TO]->(entity) | sense][0] ELSE entity END AS holder
WHERE holder[$property] IS NOT NULL
RETURN id, holder[$property]
