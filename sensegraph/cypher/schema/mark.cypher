CALL () { MATCH (older:SensegraphFormat) SET older.version = $version }
MERGE (:SensegraphFormat {version: $version})
