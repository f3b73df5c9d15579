// What a phrase can mean, most used first.
// :param {phrase: "mercury"}
MATCH (:Mention {text: toLower($phrase)})-[use:HAS_SENSE]->(:Sense)-[:REFERS_TO]->(entity:Entity)
RETURN entity.id AS id, entity.title AS title, entity.mid AS mid, entity.name AS name,
       use.count AS anchors, use.prior AS prior
ORDER BY anchors DESC, id
