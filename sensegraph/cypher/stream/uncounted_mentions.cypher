// Returns the mentions that have no link probability yet.
MATCH (mention:Mention) WHERE mention.linkProbability IS NULL
RETURN mention.text
