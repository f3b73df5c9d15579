// Returns a page of the sentences that have a vector. Its values are left out, so that every pattern is written
// again: another edge with the same pattern may have no vector yet.
MATCH ()-[sentence:SENTENCE]->() USING INDEX SEEK sentence:SENTENCE(pattern)
WHERE sentence.pattern > $after AND sentence[$property] IS NOT NULL
WITH sentence.pattern AS key ORDER BY key LIMIT $size
RETURN collect(key) AS keys, collect([]) AS firsts
