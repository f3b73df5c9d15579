CREATE VECTOR INDEX sense_embedding IF NOT EXISTS FOR (n:Sense) ON n.embedding
OPTIONS {indexConfig: {
  `vector.dimensions`: $dim, `vector.similarity_function`: 'cosine', `vector.quantization.enabled`: false,
  `vector.hnsw.ef_construction`: 25
}}
