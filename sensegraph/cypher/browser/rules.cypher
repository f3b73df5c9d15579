// The most confident rules
// :ready rules
OPTIONAL CALL () {
%(body)s
}
RETURN coalesce(rule, 'No rule has been learnt. Run `sensegraph train`.') AS rule, predicts,
       toString(hits) + ' of ' + toString(predictions) AS held
