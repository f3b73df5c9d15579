// Returns the mined sentences. Their claims have a fourth field, the title of the article.
MATCH ()-[sentence:SENTENCE]->()
UNWIND sentence.claims AS claim
WITH sentence, claim WHERE size(split(claim, '\t')) >= 4
RETURN sentence.text, sentence.pattern, claim
