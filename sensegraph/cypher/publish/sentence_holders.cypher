// Returns a part of the sentences that have a vector. Its values are left out, so that every pattern is written
// again: another edge with the same pattern may have no vector yet.
MATCH ()-[sentence:SENTENCE]->() WHERE id(sentence) % $parts = $part AND sentence[$property] IS NOT NULL
RETURN collect(sentence.pattern) AS keys, collect([]) AS firsts
