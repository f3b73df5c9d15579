MATCH (relation:Relation) WHERE relation.embedding IS NOT NULL
WITH relation ORDER BY relation.id
RETURN null, relation.id, relation.embedding
