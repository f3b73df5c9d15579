// Removes claims, and deletes the sentences that have none left. Each row is [text, pattern, claim].
// Returns the entities that lost a sentence.
UNWIND $rows AS row
CALL (row) {
  MATCH (subject)-[sentence:SENTENCE {pattern: row[1]}]->(object)
  USING INDEX SEEK sentence:SENTENCE(pattern)
  WHERE sentence.text = row[0] AND row[2] IN sentence.claims
  SET sentence.claims = [claim IN sentence.claims WHERE claim <> row[2]]
  WITH subject, sentence, object WHERE sentence.claims = []
  DELETE sentence
  RETURN [elementId(subject), elementId(object)] AS ends
}
UNWIND ends AS node
RETURN collect(DISTINCT node) AS nodes
