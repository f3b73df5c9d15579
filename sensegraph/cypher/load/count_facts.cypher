UNWIND $nodes AS node
MATCH (entity) WHERE elementId(entity) = node
SET entity.factCount = COUNT { (entity)-[:FACT]-() }
