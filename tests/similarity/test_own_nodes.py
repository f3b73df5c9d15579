"""`load graph --write-to`."""

from dataclasses import replace
from itertools import count

import pytest

import sensegraph
from sensegraph import ServerError, UnknownNameError, UsageError
from sensegraph.graph.database import Database
from sensegraph.graph.native import vectors as native_vectors
from tests import company, servers
from tests.proxy import Proxy

QUICK = {"dim": 8, "epochs": 5, "workers": 1}
INDEXES = [f"sensegraph_{label}_vector" for label in ("Manager", "Office", "Person", "Team")]


def train(graph, _folder):
    graph.train("transfer", **QUICK)


@pytest.fixture
def trained(prepared):
    return prepared(company.create, company.load, train)


def held(graph):
    rows = graph.query("MATCH (n:!Entity) WHERE n.vector IS NOT NULL RETURN n.id AS id, n.vector AS vector")
    return {row["id"]: row["vector"] for row in rows}


def live(graph):
    rows = graph.query(
        "MATCH (e:Entity) WHERE e.factEmbedding IS NOT NULL RETURN e.id AS id, e.factEmbedding AS v"
    )
    return {row["id"]: row["v"] for row in rows}


def indexes(graph):
    return sorted(name for name in servers.vector_indexes(graph) if name.startswith("sensegraph_"))


def test_the_vectors_follow_train_refresh_and_rollback_until_they_are_taken_off(prepared, run):
    graph = prepared(company.create)
    before = company.own_part(graph)
    assert run("load", "graph", "--write-to", "vector").exit_code == 0
    graph.train("transfer", **QUICK)
    first = held(graph)
    assert len(first) == 8 and first == live(graph) and indexes(graph) == INDEXES
    [found] = graph.query(
        "CALL db.index.vector.queryNodes('sensegraph_Team_vector', 1, $v) YIELD node RETURN node.id AS id",
        v=first["t2"],
    )
    assert found == {"id": "t2"}

    graph.query("MATCH (t:Team {id: 't1'}) CREATE (:Person {id: 'p5'})-[:WORKS_IN]->(t)")
    graph.load("graph", replace=True)
    graph.refresh(gate=False)
    assert "p5" in held(graph) and held(graph) == live(graph)
    graph.rollback()
    assert held(graph) == first
    graph.train("transfer", **QUICK | {"dim": 4})
    assert (
        len(held(graph)["p1"]) == 4 and "`vector.dimensions`: 4" in servers.vector_indexes(graph)[INDEXES[0]]
    )

    graph.query("MATCH (n:Person {id: 'p5'}) DETACH DELETE n")
    assert run("remove", "vectors", "vector").stdout.startswith("8 removed")
    graph.rollback()
    assert company.own_part(graph) == before and indexes(graph) == []
    assert graph.query("MATCH (n:SensegraphVectors|SensegraphChecksums) RETURN n") == []


def test_a_trained_graph_gets_them_at_once_and_a_narrower_load_takes_the_others_off(trained):
    trained.load("graph", write_to="vector")
    assert held(trained) == live(trained)
    trained.load("graph", labels="Person,Team")
    assert trained.refresh() == []
    assert sorted(held(trained)) == ["p1", "p2", "p3", "p4", "t1", "t2"]
    assert indexes(trained) == INDEXES[2:]
    trained.remove("source", "graph")
    assert (held(trained), indexes(trained)) == ({}, [])


def test_a_property_or_an_index_of_the_users_is_refused(trained):
    with pytest.raises(UsageError, match='p1 already has a property "age"'):
        trained.load("graph", write_to="age")
    trained.query("CREATE VECTOR INDEX theirs FOR (n:Team) ON n.vector")
    with pytest.raises(UsageError, match="Your index theirs"):
        trained.load("graph", write_to="vector")
    assert trained.refresh() == [] and held(trained) == {}


@pytest.mark.parametrize("value", ["theirs", [1.0] * 8, [1, 2], float("nan"), [float("inf")] * 8])
def test_a_value_that_the_user_sets_later_is_neither_overwritten_nor_removed(trained, value, caplog):
    trained.load("graph", write_to="vector")
    trained.query("MATCH (n:Person {id: 'p1'}) SET n.vector = $value", value=value)
    trained.query("CREATE (:Chunk {vector: $value})", value=value)
    trained.refresh("transfer", force=True, gate=False)
    assert held(trained)["p2"] == live(trained)["p2"]
    assert "1 of your nodes have a value" in caplog.text
    assert trained.remove("vectors", "vector").removed == 7
    assert repr(held(trained)) in (repr({"p1": value, None: value}), repr({None: value, "p1": value}))


def test_a_value_that_is_set_between_the_read_and_the_write_stays(trained, monkeypatch):
    write = native_vectors._write

    def interfering(*arguments):
        trained.query("MATCH (n:Person {id: 'p1'}) SET n.vector = 'theirs'")
        write(*arguments)

    monkeypatch.setattr(native_vectors, "_write", interfering)
    trained.load("graph", write_to="vector")
    assert held(trained) == live(trained) | {"p1": "theirs"}


@pytest.mark.parametrize("after", [2, 3, 6, 8])
def test_writing_that_was_cut_off_is_finished_and_its_vectors_are_still_known_as_ours(
    trained, monkeypatch, after
):
    trained.load("graph", write_to="vector")
    write, numbers = Database.write, count(1)

    def cut_off(database, query, **parameters):
        if query.startswith("native/") and next(numbers) == after:
            raise KeyboardInterrupt
        return write(database, query, **parameters)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(native_vectors, "NODES_AT_ONCE", 3)
        patch.setattr(Database, "write", cut_off)
        trained.train("transfer", **QUICK, seed=7)
    trained.train("transfer", **QUICK, seed=8)
    assert held(trained) == live(trained)


def test_a_first_writing_that_was_cut_off_is_finished_by_the_same_command(trained, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(native_vectors, "_index", lambda *_: 1 / 0)
        trained.load("graph", write_to="vector")
    trained.load("graph", write_to="vector")
    assert held(trained) == live(trained) and indexes(trained) == INDEXES


def test_a_label_stays_text_in_the_statement_that_makes_its_index(graph):
    label = "a`b\\u0060) ON n.x //"
    graph.query("CREATE (:$($label) {id: 'a'})-[:R]->(:$($label) {id: 'b'})", label=label)
    graph.load("graph", write_to="vector")
    graph.train("transfer", **QUICK)
    rows = graph.query(
        "SHOW VECTOR INDEXES YIELD labelsOrTypes AS labels, properties WHERE properties = ['vector']"
    )
    assert [row["labels"] for row in rows] == [[label]]
    assert graph.remove("vectors", "vector").removed == 2 and indexes(graph) == []


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"write_to": "a b"}, "letters, digits and underscores"),
        ({"write_to": "other", "space": "words"}, "no space"),
        ({"space": "facts"}, "goes with --write-to"),
        ({"write_to": "vector", "source": "second"}, 'already holds the vectors of the source "graph"'),
        ({"write_to": "other", "query": "RETURN 'a', 'r', 'b'"}, "returns the nodes themselves"),
    ],
)
def test_misuse_is_refused(trained, options, message):
    trained.load("graph", write_to="vector")
    with pytest.raises(UsageError, match=message):
        trained.load("graph", **options)
    with pytest.raises(UnknownNameError, match="Did you mean:\n  vector"):
        trained.remove("vectors", "other")


def test_a_database_that_is_away_fails_the_job_and_is_written_to_by_the_next(trained, caplog):
    with Proxy(trained.credentials().bolt) as proxy:
        other = replace(trained.credentials(), bolt=f"bolt://127.0.0.1:{proxy.port}")
        trained.load("graph", other, source="hr", write_to="vector")
        proxy.refusing = True
        with pytest.raises(ServerError, match=r"vectors are live.*does not answer.*tries again"):
            trained.train("transfer", **QUICK, seed=3)
        assert held(trained) != live(trained)
        proxy.refusing = False
        assert trained.refresh() == [] and held(trained) == live(trained)
    trained.remove("source", "hr")
    assert "stay on your nodes" in caplog.text
    assert trained.refresh() == []


@pytest.mark.slow
def test_a_graph_with_its_own_entity_label_is_told_a_way_forward_that_works(graph, new_home, monkeypatch):
    graph.query(
        "CREATE (:Entity {id: 'Ada'})-[:KNOWS]->(:Entity {id: 'Ben'})<-[:MENTIONS]-(:Document {id: 'd'})"
    )
    login = graph.credentials()
    with pytest.raises(ServerError, match=f"load graph {login.bolt} --write-to"):
        graph.load("graph")
    monkeypatch.setenv("SENSEGRAPH_SOURCE_PASSWORD", login.password)
    with sensegraph.connect(new_home()) as apart:
        apart.load("graph", login.bolt, labels="Entity", write_to="vector")
        apart.train("transfer", **QUICK)
        written = graph.query("MATCH (n) WHERE n.vector IS NOT NULL RETURN n.id AS id, n.vector AS vector")
        assert {row["id"]: row["vector"] for row in written} == live(apart) and len(written) == 2
        apart.stop()
    assert graph.query("MATCH (n:!SensegraphTests) RETURN count(n) AS nodes") == [{"nodes": 3}]
