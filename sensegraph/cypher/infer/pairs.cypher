// Returns the two vectors of some of the entities that have one in both of two spaces. The late digits of a vector's
// first value choose the sample, so that it depends on the run alone.
MATCH (entity:Entity)
WITH entity, [(sense)-[:REFERS_TO]->(entity) | sense][0] AS sense
WITH CASE $sourceLabel WHEN 'Sense' THEN sense ELSE entity END AS source,
     CASE $targetLabel WHEN 'Sense' THEN sense ELSE entity END AS target
WHERE source[$sourceProperty] IS NOT NULL AND target[$targetProperty] IS NOT NULL
WITH source, target ORDER BY abs(source[$sourceProperty][0]) * 10000 % 1 LIMIT $most
RETURN source[$sourceProperty], target[$targetProperty]
