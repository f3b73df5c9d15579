UNWIND $identifiers AS row
MERGE (identifier:Identifier {value: row.value})
WITH identifier, row, identifier.labels AS labels
SET identifier = row, identifier.labels = labels
