// Returns each entity's article, its node number and the ids of the entities that it links to.
UNWIND $ids AS id
MATCH (article:Article)-[:ABOUT]->(entity:Entity {id: id}) USING INDEX SEEK entity:Entity(id)
RETURN article.title, article.text, article.anchorStarts, article.anchorEnds, article.anchorTargets,
       id(entity), [(entity)-[:LINKS_TO]->(target) | target.id]
