MATCH (relation:Relation) WHERE relation.embedding IS NOT NULL AND relation.inverseEmbedding IS NOT NULL
RETURN relation.id, relation.embedding + relation.inverseEmbedding
