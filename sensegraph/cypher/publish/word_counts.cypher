// Each row is [text, count].
UNWIND $rows AS row
MATCH (word:Word {text: row[0]})
USING INDEX SEEK word:Word(text)
SET word.count = row[1]
