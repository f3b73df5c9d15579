// Takes an outdated vector off these nodes. A word is nothing without one.
UNWIND $nodes AS id
MATCH (node) WHERE elementId(node) = id
REMOVE node[$property]
WITH node WHERE node:Word
DETACH DELETE node
