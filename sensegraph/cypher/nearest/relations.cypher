MATCH (relation:Relation) RETURN relation.id, relation.name ORDER BY relation.id
