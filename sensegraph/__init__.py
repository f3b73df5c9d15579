"""Freebase and Wikipedia in one Neo4j graph, with word, entity and sense vectors on its nodes."""

from sensegraph.api import Graph, connect
from sensegraph.errors import (
    AmbiguousNameError,
    DivergedError,
    InputError,
    NoVectorError,
    QueryError,
    SensegraphError,
    ServerError,
    TrainingError,
    UnknownNameError,
    UsageError,
)
from sensegraph.results import (
    Completion,
    Credentials,
    Demo,
    Entity,
    LoadReport,
    MiningReport,
    Neighbour,
    RelationPath,
    Run,
    Sense,
    Status,
)

__all__ = [
    "AmbiguousNameError",
    "Completion",
    "Credentials",
    "Demo",
    "DivergedError",
    "Entity",
    "Graph",
    "InputError",
    "LoadReport",
    "MiningReport",
    "Neighbour",
    "NoVectorError",
    "QueryError",
    "RelationPath",
    "Run",
    "Sense",
    "SensegraphError",
    "ServerError",
    "Status",
    "TrainingError",
    "UnknownNameError",
    "UsageError",
    "connect",
]
