MATCH (relation:Relation) WHERE relation[$property] IS NOT NULL
WITH relation ORDER BY relation.id
RETURN null, relation.id, relation[$property]
