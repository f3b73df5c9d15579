// Returns the chosen nodes, each with its labels and with the values of $properties. Without $labels, the nodes are
// those that have a relationship of $types, or all. sensegraph's own are left out: $ours has their labels, and of the
// nodes with one of $findings, those that name a run are ours too.
MATCH (node)
WHERE none(label IN labels(node) WHERE label STARTS WITH 'Sensegraph' OR label IN $ours
                                   OR (label IN $findings AND node.run IS NOT NULL))
  AND CASE WHEN $labels <> [] THEN any(label IN labels(node) WHERE label IN $labels)
           WHEN $types <> [] THEN EXISTS { MATCH (node)-[edge]-() WHERE type(edge) IN $types }
           ELSE true END
RETURN elementId(node), labels(node), [property IN $properties | node[property]]
