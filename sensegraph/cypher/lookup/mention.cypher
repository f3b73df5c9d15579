MATCH (mention:Mention {text: $text}) RETURN mention.count
