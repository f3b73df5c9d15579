MATCH (relation:Relation) WHERE relation[$property] IS NOT NULL
RETURN collect([relation.id, elementId(relation)]) AS holders
