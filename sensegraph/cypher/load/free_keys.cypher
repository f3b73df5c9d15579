// Clears these entities' unique properties, which must leave one node before another can take them.
// Also deletes the redirects in $redirects.
CALL () {
  UNWIND $nodes AS node
  MATCH (entity) WHERE elementId(entity) = node
  REMOVE entity.id, entity.title, entity.mid
}
UNWIND $redirects AS title
MATCH (redirect:Redirect {title: title})
USING INDEX SEEK redirect:Redirect(title)
DETACH DELETE redirect
