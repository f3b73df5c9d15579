// Each with its counts from the last run: linked in, and then found in.
MATCH (mention:Mention) WHERE mention.text IS NOT NULL
WITH id(mention) / 100000 AS page, mention
WITH page, collect(mention.text) AS texts, collect(coalesce(mention.linkedIn + mention.foundIn, [-1, -1, -1, -1, -1, -1])) AS counts
RETURN texts, counts
