MATCH (mention:Mention) RETURN mention.text LIMIT 1
