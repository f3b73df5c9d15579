// Returns why a database has failed, or an empty text. It is run on the system database.
SHOW DATABASES YIELD name, statusMessage WHERE name = $name RETURN statusMessage
