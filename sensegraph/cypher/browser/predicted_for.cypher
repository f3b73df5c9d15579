// The facts that it may lack, and why
// :ready predicted_for
%(lookup)s
WITH entity AS found
OPTIONAL CALL (found) {
WITH found AS entity
%(body)s
}
RETURN coalesce(head + ' — ' + relation + ' → ' + tail,
       CASE WHEN found IS NULL THEN 'No entity is called “' + $name + '”. Try the search.'
       ELSE 'None is stored for it. `sensegraph predict --write` stores the likely ones.' END) AS fact,
       round(score, 2) AS probability, reasons[0] AS `best reason`
