// Returns each known word's count in the corpus.
UNWIND $words AS text
MATCH (word:Word {text: text}) USING INDEX SEEK word:Word(text)
RETURN collect([text, word.count])
