// What a phrase can mean, as a picture: its 25 most used senses, each with its share.
// :param {phrase: "mercury"}
WITH toLower($phrase) AS phrase
MATCH path = (mention:Mention {text: phrase})-[use:HAS_SENSE]->(sense:Sense)
MATCH (sense)-[:REFERS_TO]->(entity) WHERE entity.kind IS NULL
WITH mention, path ORDER BY use.count DESC, sense.name LIMIT 25
WITH mention, collect(path) AS paths
UNWIND paths AS path
RETURN path, size(paths) + ' of ' + mention.senseCount + ' senses' AS shown
