RETURN EXISTS { (:SensegraphAlias) }
