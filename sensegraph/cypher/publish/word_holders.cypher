// Returns a page of the words, with their vector's first values and their count, which show whether they have changed.
MATCH (word:Word) USING INDEX SEEK word:Word(text) WHERE word.text > $after
WITH word ORDER BY word.text LIMIT $size
RETURN collect(word.text) AS keys, collect(toFloatList(coalesce(word[$property][..$first], []))) AS firsts,
       collect(coalesce(word.count, -1)) AS counts
