// Stores links between two titles of one entity. They are not outlinks, but become so if the entity splits.
UNWIND $edges AS row
MATCH (entity) WHERE elementId(entity) = row[0]
MERGE (entity)-[link:LINKS_TO_SELF]->(entity)
WITH link, row, coalesce(link.claims, []) AS old
SET link.claims = COLLECT { UNWIND old + row[2] AS claim RETURN DISTINCT claim ORDER BY claim }
RETURN sum(size(link.claims) - size(old)) AS added
