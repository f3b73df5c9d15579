"""Each file is read back by the tool that it is meant for, and set beside the graph's own properties."""

import csv
import json
import random
from urllib.parse import unquote

import networkx
import numpy as np
import pandas
import pytest
import safetensors.numpy
from gensim.models import KeyedVectors
from hypothesis import given
from hypothesis import strategies as st
from tensorboard.plugins.projector.projector_plugin import _read_tensor_tsv_file

from sensegraph import InputError, NoVectorError, UsageError, WriteError, cypher
from sensegraph.export import files
from sensegraph.graph import vector_export
from tests import samples
from tests.full_disk import file_size_limit
from tests.graph.test_plans import operators

ODD_IDS = {
    "two words": "two%20words",
    "two%20words": "two%2520words",
    "=1+1": "%3D1+1",
    "ENTITY/Metal_0": "ENTITY%2FMetal_0",
    "Zürich": "Zürich",
}


def word2vec(path, **options):
    vectors = KeyedVectors.load_word2vec_format(path, **options)
    return vectors.index_to_key, vectors.vectors


def lines(path, ending):
    return path.with_suffix(ending).read_text(encoding="utf-8").splitlines()


def parquet(path):
    frame = pandas.read_parquet(path)
    return list(frame["key"]), np.stack(frame["vector"])


READERS = {
    ".parquet": parquet,
    ".txt": word2vec,
    ".bin": lambda path: word2vec(path, binary=True),
    ".safetensors": lambda path: (lines(path, ".keys.txt"), safetensors.numpy.load_file(path)["vectors"]),
    ".npy": lambda path: (lines(path, ".keys.txt"), np.load(path)),
    ".tsv": lambda path: (lines(path, ".metadata.tsv"), _read_tensor_tsv_file(str(path))),
}


def as_dict(keys, rows):
    assert len(set(keys)) == len(keys)
    return dict(zip(keys, np.float32(rows).tolist(), strict=True))


def asked(graph, query):
    return as_dict(*zip(*(row.values() for row in graph.query(query)), strict=True))


def train(graph, folder):
    (folder / "odd.tsv").write_text("".join(f"{id}\todd\t/m/0river\n" for id in ODD_IDS), encoding="utf-8")
    graph.load("triples", folder / "odd.tsv")
    graph.train(**samples.QUICK)
    graph.predict(write=True, min_score=0, k=2)


@pytest.fixture
def trained(prepared):
    return prepared(samples.load_topics, train)


@pytest.mark.parametrize("ending", READERS)
def test_a_file_holds_exactly_the_entities_vectors(trained, tmp_path, ending):
    written = trained.export(path := tmp_path / f"entities{ending.upper()}")
    assert (written.vectors, written.dim) == (24, 24)
    assert sorted(written.files) == sorted(map(str, tmp_path.iterdir()))
    assert as_dict(*READERS[ending](path)) == asked(
        trained,
        """MATCH (e:Entity) WHERE e.embedding IS NOT NULL
        RETURN 'ENTITY/' + replace(e.title, ' ', '_'), e.embedding""",
    )


@pytest.mark.parametrize("ending", READERS)
def test_any_float_comes_back_bit_for_bit(tmp_path, ending):
    rng = random.Random(ending)
    rows = np.float32([[rng.gauss() * 10 ** rng.uniform(-35, 35) for _ in range(7)] for _ in range(200)])
    keys = [f"ключ{number}" for number in range(200)]
    files.export_files(
        zip(keys, rows, strict=True), files.output_paths(path := tmp_path / f"x{ending}", False)
    )
    assert as_dict(*READERS[ending](path)) == as_dict(keys, rows)


def test_gensim_gets_every_space(trained):
    def space(name):
        vectors = trained.to_gensim(name)
        return as_dict(vectors.index_to_key, vectors.vectors)

    words = asked(trained, "MATCH (w:Word) RETURN w.text, w.embedding")
    senses = asked(trained, "MATCH (s:Sense) RETURN 'ENTITY/' + replace(s.name, ' ', '_'), s.embedding")
    assert (space("words"), space("text")) == (words, words | senses)
    assert next(iter(space("words"))) == "the"
    assert space("relations") == asked(trained, "MATCH (r:Relation) RETURN r.id, r.embedding")
    assert len(space("facts")) == 30 + len(ODD_IDS)
    assert {"ENTITY/Metal_0", "/m/0river", *ODD_IDS.values()} <= space("facts").keys()
    assert [key for key, _ in trained.to_gensim().most_similar("ENTITY/Metal_1", topn=3)] == [
        "ENTITY/" + each.title.replace(" ", "_") for each in trained.nearest("Metal 1", 3)
    ]


@given(st.text(st.sampled_from('=+-@"%2 \t\n\u2028\xa0,é/') | st.characters(codec="utf-8"), min_size=1))
def test_an_ids_key_is_one_cell_of_text_that_gives_the_id_back(id):
    key = vector_export.key(None, id)
    assert key.split() == key.splitlines() == next(csv.reader([key], delimiter="\t")) == [key]
    assert key[0] not in "=+-@" and unquote(key) == id


def test_nothing_is_replaced_unasked_or_by_a_failed_export(trained, write):
    keys = write("v.keys.txt", "mine")
    with pytest.raises(InputError, match=r"v\.keys\.txt exists"):
        trained.export(path := keys.with_name("v.npy"))

    def cut_off():
        yield "first", np.ones(3, "<f4")
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        files.export_files(cut_off(), files.output_paths(path, True))
    assert list(keys.parent.iterdir()) == [keys] and keys.read_text() == "mine"
    trained.export(path, overwrite=True)
    assert len(keys.read_text().splitlines()) == 24


def test_networkx_gets_a_neighbourhood_and_a_phrases_senses(trained, tmp_path):
    around, centre = trained.to_networkx("Quicksilver"), samples.mid("Metal", 0)
    peers = [samples.mid("Metal", member) for member in range(1, 8)]
    assert set(around.edges) == {
        *((centre, peer, "LINKS_TO") for peer in peers),
        *((peer, centre, "LINKS_TO") for peer in peers),
        (centre, "/m/0metal", "/thing/is_a"),
        (centre, "/m/0metal_science", "/thing/studied_in"),
    }
    assert around.nodes[centre] == {"title": "Metal 0", "mid": centre, "name": "Metal 0"}
    networkx.write_graphml(around, tmp_path / "around.graphml")

    assert sorted(trained.to_networkx(phrase="Mercury").edges(data="prior")) == [
        ("mention:mercury", centre, 0.5),
        ("mention:mercury", samples.mid("Planet", 0), 0.5),
    ]
    with pytest.raises(UsageError, match="either"):
        trained.to_networkx()


@pytest.mark.parametrize("name", cypher.shipped())
def test_py2neo_runs_the_shipped_queries(trained, name):
    theirs = trained.to_py2neo()
    own = {"name": "Metal 0", "a": "Metal 0", "b": "Metal 1"}
    parameters = {
        key: own.get(key, value) for key, value in theirs.evaluate(f"RETURN {cypher.example(name)}").items()
    }
    rows, expected = theirs.run(cypher.text(name), parameters).data(), trained.query(name, **parameters)
    assert rows and [row | {"path": None} for row in rows] == [row | {"path": None} for row in expected]


def test_the_command_writes_and_explains(run, graph, write, tmp_path):
    graph.load("triples", write("t.tsv", samples.topical_triples()))
    for arguments, status, message in (
        ([tmp_path / "v.csv"], 2, "names no format"),
        ([tmp_path / "no/v.txt"], 1, "a folder that exists"),
        ([tmp_path / "v.txt", "--space", "facts"], 1, "train transfer"),
    ):
        result = run("export", *arguments)
        assert result.exit_code == status and message in result.stderr
    with pytest.raises(NoVectorError):
        graph.to_gensim()
    graph.train("transfer", dim=4, epochs=1)
    printed = json.loads(run("export", tmp_path / "v.txt", "--space", "facts", "--json").stdout)
    assert printed == {"files": [str(tmp_path / "v.txt")], "vectors": 30, "dim": 4}


@pytest.mark.parametrize("ending", READERS)
@pytest.mark.parametrize("limit", [100, 3000, 4100])
def test_an_export_that_cannot_be_written_names_the_file_and_keeps_the_old_one(tmp_path, ending, limit):
    rows = np.random.default_rng(0).random(
        (128, 8), np.float32
    )  # Each format needs a little over these 4 kB.
    (path := tmp_path / f"vectors{ending}").write_text("old")
    with file_size_limit(limit), pytest.raises(WriteError, match=f"{path} cannot be written: File too large"):
        files.export_files(zip(map(str, range(128)), rows, strict=True), files.output_paths(path, True))
    assert list(tmp_path.iterdir()) == [path] and path.read_text() == "old"


def test_parquet_keeps_the_order_across_row_groups(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "VALUES_IN_A_ROW_GROUP", 6)
    rows = np.arange(14, dtype=np.float32).reshape(7, 2)
    files.export_files(zip("abcdefg", rows, strict=True), [path := tmp_path / "vectors.parquet"])
    assert as_dict(*parquet(path)) == as_dict("abcdefg", rows)


@pytest.mark.parametrize("ending", READERS)
def test_small_chunks_give_the_same_file(trained, tmp_path, ending, request):
    trained.export(whole := tmp_path / f"whole{ending}", "text")
    request.getfixturevalue("small_chunks")
    trained.export(cut := tmp_path / f"cut{ending}", "text")
    np.testing.assert_equal(READERS[ending](cut), READERS[ending](whole))


def test_frequent_words_and_well_connected_entities_come_first(trained, monkeypatch, tmp_path):
    monkeypatch.setattr("sensegraph.core.disk_array.CHUNK_BYTES", 40)  # The order is then sorted in runs.
    by_degree = "ORDER BY COUNT { (e)-[:LINKS_TO|FACT]-() } DESC, e.id"
    queries = {
        "facts": f"MATCH (e:Entity) WHERE e.factEmbedding IS NOT NULL RETURN e.title, e.id {by_degree}",
        "words": "MATCH (w:Word) RETURN null, w.text ORDER BY w.count DESC, w.text",
        "relations": "MATCH (r:Relation) RETURN null, r.id ORDER BY r.id",
    }
    for space, query in queries.items():
        trained.export(path := tmp_path / f"{space}.npy", space)
        assert lines(path, ".keys.txt") == [vector_export.key(*row.values()) for row in trained.query(query)]


@pytest.mark.parametrize("name", ["entities", "senses", "words", "relations", "vectors"])
def test_no_page_makes_the_server_scan_or_sort(trained, name):
    given = {"after": "", "most": 9, "property": "embedding", "nodes": [1], "label": "Sense"}
    with trained._database().session() as session:
        plan = session.result(f"EXPLAIN {cypher.text(f'export/{name}')}", given).consume().plan
    assert [each for each in operators(plan) if each.startswith(("Sort", "Top")) or "Scan" in each] == []
