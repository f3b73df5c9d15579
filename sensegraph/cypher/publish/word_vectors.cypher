// Each row is [text, vector, count].
UNWIND $rows AS row
MERGE (word:Word {text: row[0]})
SET word.count = row[2]
WITH word, row
CALL db.create.setNodeVectorProperty(word, $property, row[1])
