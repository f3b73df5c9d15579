// Each row is [element id, the checksum of the vector that is ours to replace or null, the new vector or null].
// A node whose property has become anything else since it was read stays as it is.
UNWIND $rows AS row
MATCH (node) WHERE elementId(node) = row[0]
WITH node, row, node[$property] AS old
WHERE old IS NULL OR row[1] = CASE WHEN old IS :: LIST<FLOAT NOT NULL> THEN reduce(sum = 0.0, value IN old | sum * $decay + value) END
CALL (node, row) {
  WITH * WHERE row[2] IS NULL
  REMOVE node[$property]
}
WITH node, row WHERE row[2] IS NOT NULL
CALL db.create.setNodeVectorProperty(node, $property, row[2])
