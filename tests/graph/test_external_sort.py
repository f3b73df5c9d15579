import random
import tempfile
from itertools import pairwise

import pyarrow as pa
import pytest

from sensegraph.graph.importing import external_sort
from sensegraph.graph.importing.external_sort import ExternalSort, Spill


@pytest.fixture(params=range(8))
def tables(request, monkeypatch):
    """Many small tables, in which a few keys are frequent, for chunks and blocks that hold a few rows."""
    rng = random.Random(request.param)
    monkeypatch.setattr(external_sort, "CHUNK_BYTES", 600)
    monkeypatch.setattr(external_sort, "BLOCK_ROWS", rng.choice([1, 3, 8]))
    schema = pa.schema({"key": pa.string(), "value": pa.int64()})

    def row():
        return {"key": "".join(rng.choices("aZé\uffff😀", k=rng.randrange(5))), "value": rng.randrange(1000)}

    return [pa.Table.from_pylist([row() for _ in range(rng.randrange(20))], schema) for _ in range(80)]


def read_back(kind, tables):
    with tempfile.TemporaryFile() as file:
        store = kind(file)
        for table in tables:
            store.add(table)
        return list(store.chunks())


def rows(tables):
    return [tuple(row.values()) for table in tables for row in table.to_pylist()]


def test_a_spill_gives_its_rows_back_in_order(tables):
    chunks = read_back(Spill, tables)
    assert len(chunks) > 5 and rows(chunks) == rows(tables)


def test_a_sort_gives_every_row_once_and_never_splits_a_key(tables):
    chunks = [sorted(rows([chunk])) for chunk in read_back(ExternalSort, tables)]
    assert len(chunks) > 3 and [row for chunk in chunks for row in chunk] == sorted(rows(tables))
    assert all(before[-1][0] < after[0][0] for before, after in pairwise(chunks))


@pytest.mark.parametrize("kind", [Spill, ExternalSort])
def test_no_rows_give_no_chunk(kind):
    assert read_back(kind, [pa.table({"key": pa.array([], pa.string())})]) == []
