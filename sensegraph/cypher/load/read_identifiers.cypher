UNWIND $values AS value
MATCH (identifier:Identifier {value: value})
USING INDEX SEEK identifier:Identifier(value)
RETURN value, identifier.names AS names, identifier.titles AS titles, identifier.kinds AS kinds
