// Takes an outdated vector off these edges or nodes. A word is nothing without one.
CALL () {
  UNWIND $edges AS id
  MATCH ()-[edge]->() WHERE elementId(edge) = id
  REMOVE edge[$property]
}
UNWIND $nodes AS id
MATCH (node) WHERE elementId(node) = id
REMOVE node[$property]
WITH node WHERE node:Word
DETACH DELETE node
