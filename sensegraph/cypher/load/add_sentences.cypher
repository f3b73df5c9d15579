// A row per wording, whose edges are [subject, object, claims].
UNWIND $wordings AS wording
UNWIND wording.edges AS row
CALL (wording, row) {
  MATCH (subject) WHERE elementId(subject) = row[0]
  MATCH (object) WHERE elementId(object) = row[1]
  MERGE (subject)-[sentence:SENTENCE {text: wording.text, pattern: wording.pattern}]->(object)
    ON CREATE SET sentence.embedding = wording.embedding, sentence.claims = []
  WITH sentence, [claim IN row[2] WHERE NOT claim IN sentence.claims] AS new WHERE new <> []
  SET sentence.claims = COLLECT { UNWIND sentence.claims + new AS claim RETURN claim ORDER BY claim }
  RETURN size(new) AS added
}
RETURN sum(added) AS added
