// Notes that a property's vectors are being written, and so are not whole.
MATCH (request:SensegraphVectors {property: $property})
SET request.writing = $writing
REMOVE request.run
