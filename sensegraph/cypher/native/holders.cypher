// Returns each node that has this property, with a checksum if its value is a vector.
MATCH (node) WHERE node[$property] IS NOT NULL
WITH node, node[$property] AS old
RETURN elementId(node), CASE WHEN old IS :: LIST<FLOAT NOT NULL> THEN reduce(sum = 0.0, value IN old | sum * $decay + value) END
