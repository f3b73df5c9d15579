MATCH (relation:Relation) WHERE relation[$property] IS NOT NULL
RETURN relation.id, elementId(relation)
