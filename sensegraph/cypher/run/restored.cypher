MATCH (run:Run {restoredBy: $job}) RETURN collect(run.id)
