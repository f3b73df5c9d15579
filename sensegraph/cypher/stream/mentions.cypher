MATCH (mention:Mention) WHERE mention.text IS NOT NULL
WITH id(mention) / 100000 AS page, collect(mention.text) AS texts
RETURN texts
