// Deletes the checksums of earlier vectors, once no node holds any of those.
MATCH (written:SensegraphChecksums {property: $property}) WHERE written.writing <> $writing
DELETE written
