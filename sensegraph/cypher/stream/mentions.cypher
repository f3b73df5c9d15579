// Returns a page of mentions, each with its `linkedIn` and then its `foundIn` counts from the last run.
MATCH (mention:Mention) WHERE mention.text > $after
WITH mention ORDER BY mention.text LIMIT 50000
RETURN collect(mention.text) AS texts, collect(coalesce(mention.linkedIn + mention.foundIn, [-1, -1, -1, -1, -1, -1])) AS counts
