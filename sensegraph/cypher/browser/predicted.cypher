// The likeliest missing facts, and why
// :ready predicted
OPTIONAL CALL () {
%(body)s
}
RETURN coalesce(head + ' — ' + relation + ' → ' + tail, 'None is stored. Run `sensegraph predict --write`.') AS fact,
       round(score, 2) AS probability, reasons[0] AS `best reason`
