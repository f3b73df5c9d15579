UNWIND $values AS value
MATCH (identifier:Identifier {value: value})
RETURN value, identifier.names AS names, identifier.titles AS titles
