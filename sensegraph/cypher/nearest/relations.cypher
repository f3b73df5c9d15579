MATCH (relation:Relation) RETURN relation.id ORDER BY relation.id
