// Takes labels away. The rows are those of `add_labels.cypher`.
UNWIND $rows AS row
MATCH (identifier:Identifier {value: row[0]}) USING INDEX SEEK identifier:Identifier(value)
SET identifier.labels = nullIf([claim IN identifier.labels WHERE NOT claim IN row[1]], [])
