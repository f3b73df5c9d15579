SHOW INDEXES YIELD name, type, state, owningConstraint WHERE type <> 'LOOKUP'
RETURN name, state, owningConstraint IS NOT NULL AS constrains
