// Returns the sentences that have a vector. Its values are left out, so that every pattern is written again:
// another edge with the same pattern may have no vector yet.
MATCH ()-[sentence:SENTENCE]->() WHERE sentence[$property] IS NOT NULL
RETURN sentence.pattern, elementId(sentence), []
