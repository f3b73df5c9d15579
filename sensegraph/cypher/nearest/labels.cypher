// Returns the commonest labels from the user's own graph.
MATCH (identifier:Identifier) UNWIND identifier.labels AS claim
WITH split(claim, '\t')[1] AS label, count(*) AS entities ORDER BY entities DESC, label LIMIT $most
RETURN collect(label)
