// A mined sentence's claim ends in a fourth field, its article.
MATCH ()-[sentence:SENTENCE]->()
UNWIND sentence.claims AS claim
WITH sentence, claim WHERE size(split(claim, '\t')) = 4
RETURN sentence.text, sentence.pattern, claim
