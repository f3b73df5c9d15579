// Returns each known word's count in the corpus and its vector.
UNWIND $words AS text
MATCH (word:Word {text: text}) USING INDEX SEEK word:Word(text)
RETURN collect([text, word.count, word.embedding])
