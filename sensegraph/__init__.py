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
from sensegraph.results import Credentials, Demo, Entity, LoadReport, Neighbour, Run, Sense, Status

__all__ = [
    "AmbiguousNameError",
    "Credentials",
    "Demo",
    "DivergedError",
    "Entity",
    "Graph",
    "InputError",
    "LoadReport",
    "Neighbour",
    "NoVectorError",
    "QueryError",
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
