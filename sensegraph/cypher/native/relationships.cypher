// Returns the relationships of $types, or of any type, that lead from each of these nodes, as [type, end].
UNWIND $nodes AS element
MATCH (node) WHERE elementId(node) = element
RETURN element, [(node)-[edge]->(end) WHERE $types = [] OR type(edge) IN $types | [type(edge), elementId(end)]]
