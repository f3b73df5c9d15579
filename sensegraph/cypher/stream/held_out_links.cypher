MATCH (:Article {heldOut: true})-[:ABOUT]->(entity)
WITH entity LIMIT $most
RETURN entity.id, [(entity)-[:LINKS_TO]->(target) | target.id] AS targets
