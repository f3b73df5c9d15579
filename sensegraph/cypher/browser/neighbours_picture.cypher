// Its strongest neighbours, as a picture
// :ready neighbourhood
%(lookup)s
OPTIONAL CALL (entity) {
%(body)s
}
WITH * LIMIT 12
RETURN path, CASE WHEN path IS NULL THEN CASE WHEN entity IS NULL THEN 'No entity is called “' + $name + '”. Try the search.'
       ELSE 'It has no links or facts.' END END AS note
