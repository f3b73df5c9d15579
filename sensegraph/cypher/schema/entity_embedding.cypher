CREATE VECTOR INDEX entity_embedding IF NOT EXISTS FOR (n:Entity) ON n.embedding
OPTIONS {indexConfig: {
  `vector.dimensions`: $dim, `vector.similarity_function`: 'cosine', `vector.quantization.enabled`: false,
  `vector.hnsw.ef_construction`: 25
}}
