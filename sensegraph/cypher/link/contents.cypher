// Says whether the graph has ids that are not mids, which begin with /g/ or /m/, or has aliases. Then says whether it
// has anchors, and whether it has aliases.
MATCH (alias:SensegraphAlias) WITH count(alias) AS aliases
RETURN any(range IN [['', '/g/'], ['/g0', '/m/']] WHERE EXISTS {
         MATCH (known:Identifier) USING INDEX SEEK known:Identifier(value) WHERE range[0] <= known.value < range[1]
       }) OR aliases > 0 OR EXISTS {
         MATCH (known:Identifier) USING INDEX SEEK known:Identifier(value) WHERE known.value >= '/m0'
       } AS ownIds,
       EXISTS { MATCH (mention:Mention) USING INDEX SEEK mention:Mention(text) WHERE mention.text >= '' } AS anchors,
       aliases > 0 AS hasAliases
