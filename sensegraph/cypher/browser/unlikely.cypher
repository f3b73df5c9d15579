// The stored facts that look least likely
// :ready unlikely
OPTIONAL CALL () {
%(body)s
}
RETURN coalesce(head + ' — ' + relation + ' → ' + tail, 'No fact has been checked. Run `sensegraph train`.') AS fact,
       round(score, 2) AS probability
