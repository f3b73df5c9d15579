MATCH (identifier:Identifier) WHERE any(claim IN identifier.kinds WHERE claim STARTS WITH $source + '\t')
RETURN identifier.value
