"""The predictor: trains the model of missing facts, which `embeddings/fact_ranker/` holds."""
