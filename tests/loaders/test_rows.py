import csv
import gzip
import itertools
import os
import subprocess
import sys
import threading
from collections import namedtuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sensegraph import InputError, UsageError
from sensegraph.core.records import Anchor, Article
from sensegraph.loaders import dispatch, rows, title_list
from sensegraph.loaders.files import InputFile

VALUES = [(1, "likes", "#tea"), (2, "is", "nan")]
TRIPLES = [("1", "likes", "#tea"), ("2", "is", "nan")]
FRAME = pd.DataFrame(VALUES, columns=["head", "relation", "tail"])
Edge = namedtuple("Edge", "source target type")


def read(kind, given, on_bad_line=None):
    return [record for each in rows.inputs([given], on_bad_line) for record in dispatch.read(kind, each)]


@pytest.fixture
def saved(tmp_path):
    def saved(records, **options):
        pq.write_table(pa.Table.from_pylist(records), tmp_path / "t.parquet", **options)
        return tmp_path / "t.parquet"

    return saved


@pytest.mark.parametrize(
    "rows",
    [
        VALUES,
        np.array(VALUES),
        FRAME,
        FRAME[["tail", "head", "relation"]].assign(weight=0.5),
        FRAME.astype({"head": float, "relation": "category"}),
        FRAME.set_index("head"),
        FRAME.to_dict("records"),
        FRAME.itertuples(),
        [FRAME[:1], FRAME[1:]],
        pd.DataFrame(VALUES),
        pd.DataFrame(VALUES).itertuples(),
        pa.Table.from_pandas(FRAME),
        [Edge(head, tail, relation) for head, relation, tail in VALUES],
        csv.reader(["source,target,type", "1,#tea,likes", "", "2,nan,is"]),
    ],
)
def test_rows_read_the_same_however_they_are_held(rows):
    assert read("triples", rows) == TRIPLES


@pytest.mark.parametrize("missing", [None, float("nan"), np.float32("nan"), pd.NA, pd.NaT])
def test_a_missing_cell_is_a_bad_row(missing):
    skipped = []
    assert read("triples", [VALUES[0], ("a", "r", missing), VALUES[1]], skipped.append) == TRIPLES
    assert list(map(str, skipped)) == ["The iterable row 2: the tail is missing."]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([("a", "b")], "row 1: expected 3 columns .* found 2"),
        ([VALUES[0], "abc"], "row 2: expected a tuple"),
        ([7], "row 1: expected a tuple"),
        ([("a", "r", ["b"])], "row 1: the tail must be text or a number"),
        ([(1e17, "r", "b")], "row 1: .* lost digits"),
        ([FRAME.to_dict("records")[0], {"head": "a"}], "row 2: expected head, relation, tail, found head"),
        (FRAME.set_axis(["sku", "brand", "category"], axis=1), r"DataFrame has 3 columns \(sku"),
        (pd.DataFrame([[1, 2, 3, 4]]), "DataFrame has 4 columns"),
    ],
)
def test_bad_rows_are_explained(rows, message):
    with pytest.raises(InputError, match=message):
        read("triples", rows)


@pytest.mark.parametrize("wrong", [7, None, b"facts.tsv", {"head": ["a"]}, ["facts.tsv", VALUES[0]]])
def test_what_is_neither_paths_nor_rows_is_refused(wrong):
    with pytest.raises(UsageError, match="paths"):
        rows.inputs([wrong])


def test_strings_are_paths_and_a_generator_is_streamed(write):
    path = write("t", "a\tr\tb\n")
    assert read("triples", iter([str(path), path])) == [("a", "r", "b")] * 2
    (endless,) = rows.inputs([((number, "r", "b") for number in itertools.count())])
    assert next(dispatch.read("triples", endless)) == ("0", "r", "b")


def test_articles_and_sentences_come_from_rows():
    frame = pd.DataFrame([{"title": 1984, "text": "ab", "anchors": [(0, np.int64(1), "B")]}])
    frame = pd.concat([frame, pd.DataFrame([{"title": "C", "text": "", "revision": 7}])])
    assert read("wikipedia", frame) == [
        Article("1984", "ab", (Anchor(0, 1, "B"),), ("B",), language="en"),
        Article("C", "", (), (), 7, language="en"),
    ]
    assert read("wikipedia", [("a", "b")]) == [Article("A", "b", (), (), language="en")]
    assert read("sentences", [("ab", (0, 1, "x"), (1, 2, "y"))])[0][:3] == ("x", "y", "ab")


@given(st.lists(st.tuples(st.integers(-(2**63), 2**63 - 1), st.text('a#,"é', min_size=1)), min_size=1))
def test_parquet_gives_the_rows_that_were_saved(tmp_path_factory, names):
    path = tmp_path_factory.getbasetemp() / "names.parquet"
    pq.write_table(pa.Table.from_pylist([{"label": b, "x": [0.5], "id": a} for a, b in names]), path, 3)
    assert read("names", path) == [(str(identifier), name) for identifier, name in names]


def test_articles_come_from_parquet(saved):
    anchors = [{"start": 0, "end": 1, "target": "B"}]
    path = saved([{"id": "1", "url": "u", "title": "a", "text": "bc", "anchors": anchors}])
    assert read("wikipedia", path) == [Article("A", "bc", (Anchor(0, 1, "B"),), ("B",), language="en")]
    assert list(title_list.read_titles(InputFile(path))) == ["A"]
    with pytest.raises(InputError, match=r'parquet row 1: "text" is missing'):
        read("wikipedia", saved([{"body": "b", "title": "a"}]))


def test_parquet_comes_through_a_pipe(saved, tmp_path):
    content = saved(FRAME.to_dict("records")).read_bytes()
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_bytes, args=[content], daemon=True).start()
    assert read("triples", pipe) == TRIPLES


def test_bad_parquet_is_explained(saved, write):
    content = saved(FRAME.to_dict("records")).read_bytes()
    with pytest.raises(InputError, match="cut cannot be read as Parquet"):
        read("triples", write("cut", content[:-5]))
    with pytest.raises(InputError, match="Unpack it first"):
        read("triples", write("packed", gzip.compress(content)))
    with pytest.raises(InputError, match="has 2 columns"):
        read("triples", saved([{"x": 1, "y": 2}]))
    assert read("triples", write("genes", "PAR1\tbinds\tF2\n")) == [("PAR1", "binds", "F2")]


def test_reading_text_and_tuples_needs_neither_pyarrow_nor_pandas(write):
    script = f"""import sys
sys.modules.update(pyarrow=None, pandas=None)
from sensegraph.loaders import dispatch
from sensegraph.loaders import rows
for each in rows.inputs([{str(write("t", "a r b"))!r}, [(1, 2, 3)]]):
    print(len(list(dispatch.read("triples", each))))"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == ["1", "1"]
