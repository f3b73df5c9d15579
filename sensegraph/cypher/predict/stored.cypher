// Says of each [head, relation, tail] whether the graph has that fact, or that link if the relation is $link.
UNWIND $rows AS row
OPTIONAL MATCH (head:Entity {id: row[0]}) USING INDEX SEEK head:Entity(id)
OPTIONAL MATCH (tail:Entity {id: row[2]}) USING INDEX SEEK tail:Entity(id)
RETURN collect(tail IS NOT NULL AND head IS NOT NULL AND (EXISTS { (head)-[:FACT {relation: row[1]}]->(tail) }
               OR row[1] = $link AND EXISTS { (head)-[:LINKS_TO]->(tail) }))
