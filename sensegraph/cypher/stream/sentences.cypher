MATCH (subject)-[sentence:SENTENCE]->(object)
WHERE (id(sentence) % 1000003 * 2654435761 / 65536) % $ranks = $rank
RETURN subject.id, object.id, sentence.text, sentence.pattern
