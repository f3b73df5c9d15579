RETURN COUNT { (:Entity)-[:PREDICTED]->() }
