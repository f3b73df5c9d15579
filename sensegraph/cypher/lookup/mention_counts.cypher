// Returns the number of anchors of each of these mentions that exists.
UNWIND $texts AS text
MATCH (mention:Mention {text: text}) USING INDEX SEEK mention:Mention(text)
RETURN text, mention.count
