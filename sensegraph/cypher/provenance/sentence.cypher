MATCH ()-[sentence:SENTENCE]->()
UNWIND [claim IN sentence.claims WHERE claim STARTS WITH $source + '\t'] AS claim
RETURN sentence.text, sentence.pattern, claim
