MATCH (identifier:Identifier) WHERE any(claim IN identifier.names WHERE claim STARTS WITH $source + '\t')
RETURN identifier.value
