// Returns whether up to four facts join two entities, through hubs or not.
MATCH (a:Entity {id: $a}), (b:Entity {id: $b})
RETURN shortestPath((a)-[:FACT*..4]-(b)) IS NOT NULL
