MATCH (identifier:Identifier)
UNWIND [claim IN identifier.labels WHERE claim STARTS WITH $source + '\t'] AS claim
RETURN identifier.value, split(claim, '\t')[1]
