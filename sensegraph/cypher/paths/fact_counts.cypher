// Returns the fewest facts that either of two entities has.
MATCH (a:Entity {id: $a}), (b:Entity {id: $b})
RETURN CASE WHEN a.factCount < b.factCount THEN a.factCount ELSE b.factCount END
