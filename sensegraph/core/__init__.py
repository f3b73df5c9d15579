"""Records, keys, vectors and small helpers that every other package may use."""
