"""A job that sends itself a signal, in the middle of one of its transactions."""

import os
from contextlib import contextmanager
from itertools import count

import sensegraph
from sensegraph.graph import publishing
from sensegraph.graph.database import Database


def run(home, login, method, signal, after):
    writing, numbers = Database.writing, count(1)

    @contextmanager
    def doomed(database):
        with writing(database) as transaction:
            yield transaction
            if next(numbers) == after:
                os.kill(os.getpid(), signal)

    Database.writing, publishing.FLOATS_IN_A_BATCH = doomed, 100
    getattr(sensegraph.Graph(home, login), method)()
