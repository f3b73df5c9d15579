MATCH (subject)-[sentence:SENTENCE]->(object)
RETURN subject.id, object.id, sentence.text, sentence.pattern
