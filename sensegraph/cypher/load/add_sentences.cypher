// Adds sentences, and returns how many claims are new.
// Each group is a text and a pattern, with edges of [subject, object, claims].
UNWIND $groups AS group
UNWIND group.edges AS row
CALL (group, row) {
  MATCH (subject) WHERE elementId(subject) = row[0]
  MATCH (object) WHERE elementId(object) = row[1]
  MERGE (subject)-[sentence:SENTENCE {text: group.text, pattern: group.pattern}]->(object)
    ON CREATE SET sentence.embedding = group.embedding, sentence.claims = []
  WITH sentence, [claim IN row[2] WHERE NOT claim IN sentence.claims] AS new WHERE new <> []
  SET sentence.claims = COLLECT { UNWIND sentence.claims + new AS claim RETURN claim ORDER BY claim }
  RETURN size(new) AS added
}
RETURN sum(added) AS added
