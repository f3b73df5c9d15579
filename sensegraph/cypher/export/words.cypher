MATCH (word:Word) WHERE word[$property] IS NOT NULL
WITH word ORDER BY word.count DESC, word.text
RETURN null, word.text, word[$property]
