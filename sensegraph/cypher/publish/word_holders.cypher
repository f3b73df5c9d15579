MATCH (word:Word)
RETURN word.text, elementId(word)
