MATCH (alias:SensegraphAlias)-[:ALIAS_OF]->(identifier) WHERE $source IN alias.sources
RETURN identifier.value, alias.name
