// Its related entities
// :ready related
%(lookup)s
OPTIONAL CALL (start) {
%(body)s
}
RETURN coalesce(title, name, CASE WHEN start IS NULL THEN 'No entity is called “' + $name + '”. Try the search.'
       ELSE 'It has no links or facts.' END)
       AS related, round(score, 2) AS score, coalesce(start.title, start.name) AS to
