// Returns a part of the words, with their vector's first values and their count, which show whether they have changed.
MATCH (word:Word) WHERE id(word) % $parts = $part
RETURN collect(word.text) AS keys, collect(toFloatList(coalesce(word[$property][..$first], []))) AS firsts,
       collect(coalesce(word.count, -1)) AS counts
