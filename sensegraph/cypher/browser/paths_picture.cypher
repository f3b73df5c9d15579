// The best path between them, as a picture. Each end has a tag in another colour
// :ready paths
%(lookup)s
OPTIONAL CALL (a, b) {
%(body)s
}
WITH * LIMIT 1  // The edges of several paths would cross, and cover their captions.
// Browser colours a node by its label alone, so an end is marked by a node of another kind that stands for it.
RETURN path, CASE WHEN path IS NOT NULL THEN [end IN [a, b] | COLLECT {
         MATCH tag = (end)<-[edge:REFERS_TO|ABOUT|IDENTIFIES]-() RETURN tag ORDER BY type(edge) DESC LIMIT 1
       }] END AS ends,
       CASE WHEN path IS NULL THEN CASE WHEN a IS NULL OR b IS NULL
         THEN 'No entity is called “' + CASE WHEN a IS NULL THEN $name ELSE $other END + '”. Try the search.'
       WHEN a = b THEN 'Both names mean ' + coalesce(a.title, a.name) + '. Name two entities.'
       ELSE 'No path of up to four steps joins ' + coalesce(a.title, a.name) + ' and ' + coalesce(b.title, b.name) + '.' END END AS note
