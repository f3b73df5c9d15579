// Returns each entity's names, counts, links and vectors, in the order of the fields of `alias_table.Profile`.
// Links are given by node number, which needs no property read. Of more than $links, those with the lowest ids are kept,
// so that the result does not depend on the order of loading. To bound a hub's cost, only $sorted of them are compared.
UNWIND $ids AS id
MATCH (entity:Entity {id: id}) USING INDEX SEEK entity:Entity(id)
OPTIONAL MATCH (sense)-[:REFERS_TO]->(entity)
WITH id, entity, sense,
     [COLLECT { MATCH (other)-[:LINKS_TO]->(entity) RETURN other LIMIT $sorted },
      COLLECT { MATCH (entity)-[:LINKS_TO]->(other) RETURN other LIMIT $sorted }
        + COLLECT { MATCH (entity)-[:FACT]-(other) RETURN DISTINCT other LIMIT $sorted }] AS sides
WITH [[id, entity.title, entity.mid, entity.name], id(entity), EXISTS { ()-[:ABOUT]->(entity) },
      COUNT { ()-[:REDIRECTS_TO]->(entity) }, entity.factCount, COUNT { ()-[:LINKS_TO]->(entity) },
      reduce(sum = 0, n IN [()-[use:HAS_SENSE]->(sense) | use.count] | sum + n)]
     + [others IN sides | CASE WHEN size(others) <= $links THEN [other IN others | id(other)]
         ELSE COLLECT { UNWIND others AS other RETURN id(other) ORDER BY other.id LIMIT $links } END]
     + [entity.embedding, sense.embedding, sense.context] AS profile
RETURN collect(profile)
