CALL db.awaitIndex($name, 1000000)
