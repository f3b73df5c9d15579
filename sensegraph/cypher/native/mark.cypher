// Notes from which run a property's vectors were written, unless a load has changed what is asked for since.
MATCH (request:SensegraphVectors {property: $property}) WHERE request.writing = $writing
SET request.run = $run
REMOVE request.writing
