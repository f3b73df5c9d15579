MATCH (word:Word) WHERE word.embedding IS NOT NULL
WITH word ORDER BY word.count DESC, word.text
RETURN null, word.text, word.embedding
