MATCH (identifier:Identifier) WHERE any(said IN identifier.kinds WHERE said STARTS WITH $source + '\t')
RETURN identifier.value
