MATCH (word:Word) WHERE word.embedding IS NOT NULL
RETURN word.text, word.embedding
