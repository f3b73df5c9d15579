MATCH (word:Word)
RETURN word.text, elementId(word), word[$property][..$first] + word.count
