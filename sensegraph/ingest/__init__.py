"""The jobs that put data into the graph and take it out again: `load` and `remove`."""
