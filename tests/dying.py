"""A job that sends itself a signal, in the middle of one of its transactions."""

import os
from itertools import count

import sensegraph
from sensegraph.graph import publishing
from sensegraph.graph.database import Database


def run(home, login, method, signal, after):
    in_transaction, numbers = Database.in_transaction, count(1)

    def doomed(work):
        def work_and_die(transaction):
            result = work(transaction)
            if next(numbers) == after:
                os.kill(os.getpid(), signal)
            return result

        return work_and_die

    Database.in_transaction = lambda database, work: in_transaction(database, doomed(work))
    publishing.FLOATS_IN_A_BATCH = 100
    getattr(sensegraph.Graph(home, login), method)()
