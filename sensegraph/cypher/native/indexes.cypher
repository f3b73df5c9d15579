// Returns the vector indexes on a property of nodes.
SHOW VECTOR INDEXES YIELD name, state, entityType, labelsOrTypes, properties, options
WHERE entityType = 'NODE' AND properties[0] = $property
RETURN name, labelsOrTypes AS labels, state, options.indexConfig['vector.dimensions'] AS dim,
       toLower(options.indexConfig['vector.similarity_function']) AS metric
