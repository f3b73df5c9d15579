// Takes a source from these aliases, and deletes those that have no other. Each row is [identifier, name].
UNWIND $rows AS row
MATCH (identifier:Identifier {value: row[0]})<-[:ALIAS_OF]-(alias) USING INDEX SEEK identifier:Identifier(value)
WHERE alias.name = row[1]
SET alias.sources = [other IN alias.sources WHERE other <> $source]
WITH alias WHERE alias.sources = []
DETACH DELETE alias
