"""Tells whether a run is behind the data, without reading that data."""

from sensegraph.embeddings.registry import MODELS
from sensegraph.graph import changes
from sensegraph.graph.database import Database
from sensegraph.results import Run


def is_behind(database: Database, run: Run) -> bool:
    """Returns whether data that the run's model trains on was loaded or removed after the run read it."""
    spec = MODELS.get(run.model)
    return spec is not None and not changes.since(database, run).isdisjoint((*spec.needs, *spec.also_reads))
