MERGE (request:SensegraphVectors {property: $fields.property})
SET request = $fields
