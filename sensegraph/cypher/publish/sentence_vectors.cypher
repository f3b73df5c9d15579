// Each row is [pattern, vector].
UNWIND $rows AS row
MATCH ()-[sentence:SENTENCE {pattern: row[0]}]->()
USING INDEX SEEK sentence:SENTENCE(pattern)
CALL db.create.setRelationshipVectorProperty(sentence, $property, row[1])
