// The phrases that name an entity: the 25 most used.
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
MATCH (mention:Mention)-[use:HAS_SENSE]->(sense:Sense)-[:REFERS_TO]->(entity)
RETURN entity.name AS entity, mention.text AS phrase, use.count AS anchors, use.share AS shareOfPhrase,
       COUNT { ()-[:HAS_SENSE]->(sense) } AS phrasesInAll
ORDER BY anchors DESC, phrase LIMIT 25
