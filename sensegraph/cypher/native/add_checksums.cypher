CREATE (:SensegraphChecksums {property: $property, writing: $writing, checksums: $checksums})
