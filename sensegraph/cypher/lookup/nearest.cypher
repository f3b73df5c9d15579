// The entities nearest the one with the id $name, for a user to paste. The blanks come from the space, and never from a
// user. An index misses fewer neighbours when it is asked for more. A list, a disambiguation page or a mediator has a kind.
MATCH %(start)s(start:Entity {id: $name})
CALL db.index.vector.queryNodes($index, $k + 200, %(holder)s.%(property)s) YIELD node, score
%(entity)s WHERE entity <> start AND entity.kind IS NULL
RETURN entity.id AS id, entity.title AS title, entity.mid AS mid, entity.name AS name, %(score)s AS score
ORDER BY score DESC, id LIMIT $k
