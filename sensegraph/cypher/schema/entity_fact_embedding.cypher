CREATE VECTOR INDEX entity_fact_embedding IF NOT EXISTS FOR (n:Entity) ON n.factEmbedding
OPTIONS {indexConfig: {
  `vector.dimensions`: $dim, `vector.similarity_function`: 'euclidean', `vector.quantization.enabled`: false
}}
