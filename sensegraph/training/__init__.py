"""Jobs that change the graph's vectors: `train`, `refresh` and `rollback`."""
