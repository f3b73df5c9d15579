"""A job that sends itself a signal, in the middle of one of its transactions."""

import os
from itertools import count

import sensegraph
from sensegraph.graph import publishing
from sensegraph.graph.database import Database


def run(home, login, method, signal, after):
    commit, numbers = Database._commit, count(1)

    def die(_):
        if next(numbers) == after:
            os.kill(os.getpid(), signal)

    Database._commit = lambda database, *steps: commit(database, *steps, die)
    publishing.FLOATS_IN_A_BATCH = 100
    getattr(sensegraph.Graph(home, login), method)()
