RETURN EXISTS { (:SensegraphJob {token: $token}) } AS held
