// Returns the mined sentences that their article no longer holds.
MATCH ()-[sentence:SENTENCE]->()
UNWIND sentence.claims AS claim
WITH sentence, claim, split(claim, '\t')[3] AS title WHERE title IS NOT NULL
OPTIONAL MATCH (article:Article {title: title})
USING INDEX SEEK article:Article(title)
WITH sentence, claim, article WHERE article IS NULL OR NOT article.text CONTAINS sentence.text
RETURN sentence.text, sentence.pattern, claim
