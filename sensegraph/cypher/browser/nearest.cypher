// Its nearest entities, by their vectors alone
// :ready nearest
%(lookup)s
OPTIONAL CALL (start) {
%(body)s
}
RETURN coalesce(title, name, CASE WHEN start IS NULL THEN 'No entity is called “' + $name + '”. Try the search.'
       ELSE 'It has no vector of its own. Try its related entities, or run `sensegraph train`.' END)
       AS nearest, round(score, 2) AS score, coalesce(start.title, start.name) AS to
