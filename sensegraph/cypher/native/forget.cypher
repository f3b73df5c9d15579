MATCH (node:SensegraphVectors|SensegraphChecksums) WHERE node.property = $property
DELETE node
