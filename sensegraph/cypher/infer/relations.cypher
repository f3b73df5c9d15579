// Returns, for each of these relations that is trained, its vector and then its inverse's.
UNWIND $ids AS id
MATCH (relation:Relation {id: id}) USING INDEX SEEK relation:Relation(id)
WHERE relation.embedding IS NOT NULL AND relation.inverseEmbedding IS NOT NULL
RETURN id, relation.embedding + relation.inverseEmbedding
