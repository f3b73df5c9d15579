CREATE VECTOR INDEX sentence_embedding IF NOT EXISTS FOR ()-[s:SENTENCE]-() ON s.embedding
OPTIONS {indexConfig: {
  `vector.dimensions`: $dim, `vector.similarity_function`: 'euclidean', `vector.quantization.enabled`: false
}}
