// Adds labels, and returns how many are new. Each row is [identifier, its claims], and a claim is `source⇥label`.
UNWIND $rows AS row
MATCH (identifier:Identifier {value: row[0]}) USING INDEX SEEK identifier:Identifier(value)
WITH identifier, row, coalesce(identifier.labels, []) AS old
WITH identifier, old, [claim IN row[1] WHERE NOT claim IN old] AS new WHERE new <> []
SET identifier.labels = COLLECT { UNWIND old + new AS claim RETURN claim ORDER BY claim }
RETURN sum(size(new))
