UNWIND $identifiers AS row
MERGE (identifier:Identifier {value: row.value})
SET identifier = row
