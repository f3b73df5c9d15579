// An entity's neighbourhood, as a picture: the 25 that are joined to it most often and most like it.
// :param {name: "Microsoft"}
WITH $name AS name
WITH [found IN [
  COLLECT { MATCH (e:Entity {id: name}) RETURN e },
  COLLECT { MATCH (e:Entity {title: name}) RETURN e },
  COLLECT { MATCH (:Redirect {title: name})-[:REDIRECTS_TO]->(e) RETURN e },
  COLLECT { MATCH (e:Entity {name: name}) RETURN e ORDER BY e.factCount DESC, e.id },
  COLLECT { MATCH (mention:Mention)-[use:HAS_SENSE]->()-[:REFERS_TO]->(e)
            WHERE mention.text IN [toLower(name), toLower(replace(name, 'İ', 'i'))]
            RETURN e ORDER BY use.count DESC, e.id }
] WHERE found <> []][0][0] AS entity
MATCH path = (entity)-[edge:FACT|LINKS_TO]-(other) WHERE other <> entity
WITH entity, other, path ORDER BY type(edge)
WITH entity, other, collect(path) AS paths
WITH other, paths, entity.embedding AS own, other.embedding AS its
WITH paths[0] AS path, other,
     log(size(paths)) + CASE WHEN size(own) = size(its) THEN 4 * vector.similarity.cosine(own, its) ELSE 2 END AS strength
ORDER BY strength DESC, other.id
WITH collect(path) AS paths
UNWIND paths[..25] AS path
RETURN path, size(paths[..25]) + ' of ' + size(paths) + ' neighbours' AS shown
