// Attaches each article, redirect or identifier to its entity, and detaches it from any other.
// Each row is [title or identifier, node].
CALL () {
  UNWIND $titles AS row
  MATCH (entity) WHERE elementId(entity) = row[1]
  CALL (row, entity) {
    MATCH (redirect:Redirect {title: row[0]})
    USING INDEX SEEK redirect:Redirect(title)
    OPTIONAL MATCH (redirect)-[old:REDIRECTS_TO]->()
    DELETE old
    CREATE (redirect)-[:REDIRECTS_TO]->(entity)
  }
  MATCH (article:Article {title: row[0]})-[old:ABOUT]->()
  USING INDEX SEEK article:Article(title)
  DELETE old
  CREATE (article)-[:ABOUT]->(entity)
}
UNWIND $identifiers AS row
MATCH (entity) WHERE elementId(entity) = row[1]
MATCH (identifier:Identifier {value: row[0]})
USING INDEX SEEK identifier:Identifier(value)
OPTIONAL MATCH (identifier)-[old:IDENTIFIES]->()
DELETE old
CREATE (identifier)-[:IDENTIFIES]->(entity)
