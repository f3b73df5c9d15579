// Upgrades a graph of format 1, which had no `kind`, by setting each entity's kind from its title.
MATCH (entity:Entity) WHERE entity.kind IS NULL
WITH entity, [kind IN $titles WHERE entity.title =~ kind[1] | kind[0]][0] AS kind WHERE kind IS NOT NULL
CALL (entity, kind) { SET entity.kind = kind } IN TRANSACTIONS OF 10000 ROWS
