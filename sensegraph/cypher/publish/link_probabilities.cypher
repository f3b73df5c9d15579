// Each row is [link probability, articles that link it, articles that hold it, the mentions with those counts].
UNWIND $rows AS row
WITH row[0] AS probability, row[1] AS linked, row[2] AS found, row[3] AS texts
UNWIND texts AS text
MATCH (mention:Mention {text: text}) USING INDEX SEEK mention:Mention(text)
SET mention.linkProbability = probability, mention.linkedIn = linked, mention.foundIn = found
