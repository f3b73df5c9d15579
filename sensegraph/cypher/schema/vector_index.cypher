// Cypher takes no parameter for what an index covers, so the pattern and the property are filled in as text.
// They come from a model's Space. A user's label or property goes through `cypher.identifier` first.
CREATE VECTOR INDEX $name IF NOT EXISTS FOR %(pattern)s ON holder.%(property)s
OPTIONS {indexConfig: {
  `vector.dimensions`: $dim, `vector.similarity_function`: $metric, `vector.quantization.enabled`: false,
  `vector.hnsw.ef_construction`: $ef_construction
}}
