// Deletes these words, since a Word exists only for its vector.
UNWIND $keys AS key
MATCH (word:Word {text: key})
USING INDEX SEEK word:Word(text)
DETACH DELETE word
