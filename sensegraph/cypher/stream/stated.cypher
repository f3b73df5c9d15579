// Returns the shortest sentences' patterns, each with the relations of the facts from its object to its subject.
MATCH (subject)-[sentence:SENTENCE]->(object) WHERE subject <> object AND sentence.claims IS NOT NULL
WITH subject, object, sentence.pattern AS pattern
ORDER BY size(pattern), pattern, subject.id, object.id LIMIT $most
RETURN pattern, COLLECT {
  MATCH (object)-[fact:FACT]-(subject)
  RETURN CASE startNode(fact) WHEN object THEN '' ELSE '^' END + fact.relation
}
