// Removes an outdated vector from these patterns' sentences.
UNWIND $keys AS key
MATCH (:Entity)-[sentence:SENTENCE {pattern: key}]->()
USING INDEX SEEK sentence:SENTENCE(pattern)
REMOVE sentence[$property]
