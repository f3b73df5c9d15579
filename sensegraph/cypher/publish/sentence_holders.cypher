MATCH ()-[sentence:SENTENCE]->() WHERE sentence[$property] IS NOT NULL
RETURN collect([sentence.pattern, elementId(sentence)]) AS holders
