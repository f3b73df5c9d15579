MATCH (identifier:Identifier) WHERE any(said IN identifier.titles WHERE said STARTS WITH $source + '\t')
RETURN identifier.value
