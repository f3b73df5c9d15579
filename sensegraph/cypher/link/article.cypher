// An entity's article, and all that the entity links to.
MATCH (article:Article)-[:ABOUT]->(entity:Entity {id: $id}) USING INDEX SEEK entity:Entity(id)
RETURN article.title, article.text, article.anchorStarts, article.anchorEnds, article.anchorTargets,
       id(entity), [(entity)-[:LINKS_TO]->(target) | target.id]
