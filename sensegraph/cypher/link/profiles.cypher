// Returns each entity's names, counts, links and vectors, in the order of the fields of `alias_table.Profile`.
// Links are given by node number, which needs no property read.
UNWIND $ids AS id
MATCH (entity:Entity {id: id}) USING INDEX SEEK entity:Entity(id)
OPTIONAL MATCH (sense)-[:REFERS_TO]->(entity)
WITH [[id, entity.title, entity.mid, entity.name], id(entity), EXISTS { ()-[:ABOUT]->(entity) },
      COUNT { ()-[:REDIRECTS_TO]->(entity) }, entity.factCount, COUNT { ()-[:LINKS_TO]->(entity) },
      reduce(sum = 0, n IN [()-[use:HAS_SENSE]->(sense) | use.count] | sum + n),
      COLLECT { MATCH (other)-[:LINKS_TO]->(entity) RETURN id(other) LIMIT $links },
      COLLECT { MATCH (entity)-[:LINKS_TO|FACT]->(other) RETURN id(other) LIMIT $links },
      entity.embedding, sense.embedding, sense.context] AS profile
RETURN collect(profile)
