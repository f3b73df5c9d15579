MATCH ()-[fact:FACT]->()
UNWIND [claim IN fact.claims WHERE claim STARTS WITH $source + '\t'] AS claim
RETURN claim, fact.relation
