// Returns the documents whose anchors were not found with the names that have this digest.
MATCH (document:Document:Article) WHERE coalesce(document.namesDigest, '') <> $digest
RETURN document.title
