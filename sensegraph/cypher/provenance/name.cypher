MATCH (identifier:Identifier) WHERE any(said IN identifier.names WHERE said STARTS WITH $source + '\t')
RETURN identifier.value
