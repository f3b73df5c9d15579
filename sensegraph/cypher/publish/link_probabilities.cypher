// Each row is [text, link probability, articles that link it, articles that hold it].
UNWIND $rows AS row
MATCH (mention:Mention {text: row[0]}) USING INDEX SEEK mention:Mention(text)
SET mention.linkProbability = row[1], mention.linkedIn = row[2], mention.foundIn = row[3]
