// Returns the most used mentions that begin as $text does, and are about as long.
MATCH (mention:Mention) WHERE mention.text STARTS WITH left($text, 3)
WITH mention WHERE abs(size(mention.text) - size($text)) <= 3
RETURN mention.text AS text ORDER BY mention.count DESC, text LIMIT 2000
