// Returns a model's live run, whether data that it reads has changed since, and a key for the entities' ids.
MATCH (run:Run {model: $model, status: 'live'})
RETURN run.id, coalesce(run.changed, []), [COUNT { (:Entity) }, COUNT { (:Identifier) }, COUNT { (:Redirect) }]
