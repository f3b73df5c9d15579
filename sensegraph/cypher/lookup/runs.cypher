MATCH (run:Run)
RETURN run.id AS id, run.model AS model, run.status AS status, run.created AS created,
       run.settings AS settings, run.metrics AS metrics, coalesce(run.report, '{}') AS report
ORDER BY created DESC, id
