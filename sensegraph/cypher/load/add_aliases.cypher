// Adds a source's aliases, and returns how many of them are new to it. Each row is [identifier, name, the name's key].
UNWIND $rows AS row
MATCH (identifier:Identifier {value: row[0]}) USING INDEX SEEK identifier:Identifier(value)
MERGE (identifier)<-[:ALIAS_OF]-(alias:SensegraphAlias {name: row[1]}) ON CREATE SET alias.key = row[2], alias.sources = []
WITH alias WHERE NOT $source IN alias.sources
SET alias.sources = [other IN alias.sources WHERE other < $source] + $source + [other IN alias.sources WHERE other > $source]
RETURN count(*)
