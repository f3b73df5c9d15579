// The live run becomes the previous one. One that was cut off while publishing has failed.
MATCH (run:Run {model: $model})
SET run.status = CASE
  WHEN run.id = $id THEN 'live'
  WHEN run.status = 'live' THEN 'previous'
  WHEN run.status = 'previous' THEN 'retired'
  WHEN run.status = 'publishing' THEN 'failed'
  ELSE run.status END,
run.metrics = CASE run.id WHEN $id THEN $metrics ELSE run.metrics END
