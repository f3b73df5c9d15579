RETURN COUNT { () } > COUNT { (:SensegraphFormat) } OR EXISTS { ()-->() } AS used
