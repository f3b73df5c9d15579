MATCH (word:Word)
RETURN collect([word.text, elementId(word)]) AS holders
