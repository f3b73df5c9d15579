MATCH (identifier:Identifier) WHERE any(claim IN identifier.titles WHERE claim STARTS WITH $source + '\t')
RETURN identifier.value
