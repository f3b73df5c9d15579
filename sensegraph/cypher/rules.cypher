// The 50 most confident rules of a relation, given by its id or its name, or of all relations.
// :param {relation: ""}
MATCH (run:Run {status: 'live'}), (rule:Rule {run: run.id})
WHERE $relation IN ['', rule.relation] OR toLower(rule.name) = toLower(replace($relation, '_', ' '))
RETURN rule.text AS rule, rule.predicts AS predicts, rule.confidence AS confidence, rule.hits AS hits,
       rule.predictions AS predictions
ORDER BY confidence DESC, rule, predicts LIMIT 50
