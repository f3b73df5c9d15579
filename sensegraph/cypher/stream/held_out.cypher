// Returns the entities of the held-out articles that have anchors.
MATCH (article:Article {heldOut: true})-[:ABOUT]->(entity) WHERE article.anchorStarts <> []
RETURN entity.id AS id ORDER BY id
