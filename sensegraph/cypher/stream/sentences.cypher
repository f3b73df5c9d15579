// Returns one rank's share of the sentences to train on. Distant ones, whose claims have five fields, are too noisy.
MATCH (subject)-[sentence:SENTENCE]->(object)
WHERE (id(sentence) % 1000003 * 2654435761 / 65536) % $ranks = $rank
  AND any(claim IN sentence.claims WHERE size(split(claim, '\t')) < 5)
RETURN subject.id, object.id, sentence.text, sentence.pattern
