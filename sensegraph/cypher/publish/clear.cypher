// Removes an outdated vector from these edges and nodes. A Word exists only for its vector, so it is deleted.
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
