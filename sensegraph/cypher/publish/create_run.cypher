CREATE (:Run {id: $id, model: $model, status: 'publishing', created: $created, settings: $settings, metrics: $metrics})
