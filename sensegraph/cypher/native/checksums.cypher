// Returns the checksums of the vectors that sensegraph has written to a property, or was about to.
MATCH (written:SensegraphChecksums {property: $property})
RETURN written.checksums
