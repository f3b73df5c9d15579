// Returns the words with their vector's first values and their count, which show whether they have changed.
MATCH (word:Word)
RETURN word.text, elementId(word), word[$property][..$first] + word.count
