MERGE (:SensegraphFormat {version: $version})
