// No values: another edge with the same pattern may have none yet, so a pattern is always written.
MATCH ()-[sentence:SENTENCE]->() WHERE sentence[$property] IS NOT NULL
RETURN sentence.pattern, elementId(sentence), []
