import json
from dataclasses import replace

import pytest

import sensegraph
from sensegraph import InputError, QueryError, ServerError, UnknownNameError, UsageError
from tests import company
from tests.company import BASED_IN, WORKS_IN, facts
from tests.graph.contents import column, snapshot
from tests.proxy import Proxy


@pytest.fixture
def native(graph):
    company.create(graph)
    return graph


def names(graph):
    return column(graph, "MATCH (e:Entity) RETURN e.id + ' ' + e.name")


def test_relationships_become_facts_and_the_users_graph_stays_as_it_is(native, run):
    before = company.own_part(native)
    report = json.loads(run("load", "graph", "--json").stdout)
    assert (report["read"], report["added"]) == (8 + 8 + 9, 8 + 8 + 9)  # Facts, names and labels.
    assert facts(native) == sorted(WORKS_IN + BASED_IN)
    assert names(native)[:3] == ["o1 Lisbon", "o2 Oslo", "p1 Ada Okafor"]
    assert company.own_part(native) == before


def test_a_second_load_changes_nothing_and_does_not_read_our_own_nodes(native):
    native.load("graph")
    native.query("CREATE (:Rule {name: 'ours', run: 'r'}), (:Rule {name: 'theirs'})")
    assert native.load("graph").added == 2
    before = snapshot(native)
    assert native.load("graph", replace=True).added == 0
    assert snapshot(native) == before
    assert len(names(native)) == 9


@pytest.mark.parametrize(
    ("options", "expected", "entities"),
    [
        ({"labels": "Person,Team"}, WORKS_IN, 6),
        ({"types": ["BASED_IN"]}, BASED_IN, 6),
        ({"labels": ["Manager", "Office", "Team"], "types": "BASED_IN"}, ["p2 BASED_IN o1"], 5),
        ({"query": "MATCH (a)-[r:WORKS_IN]->(b) RETURN a, r, b"}, WORKS_IN, 6),
        ({"query": "MATCH (a)-[r:WORKS_IN]-(b) RETURN a, r, b"}, WORKS_IN, 6),
        ({"query": "MATCH (a)-[r:WORKS_IN]->(b) RETURN a.id, type(r), b.id"}, WORKS_IN, 6),
        ({"query": "MATCH p = (:Team)<--(:Manager)-->(:Office) RETURN p"}, [BASED_IN[1], WORKS_IN[1]], 3),
        ({"query": "MATCH (a:Person) RETURN a, 'age', a.age"}, ["p1 age 41"], 5),
    ],
)
def test_a_part_is_chosen_by_labels_types_or_a_query(native, options, expected, entities):
    native.load("graph", **options)
    assert (facts(native), len(names(native))) == (expected, entities)


def test_key_and_name_choose_the_properties_and_nodes_without_a_key_are_counted(native):
    report = native.load("graph", key="Team.id,name", name="id")
    assert facts(native)[0] == "Ada Okafor WORKS_IN t1"
    assert names(native)[0] == "Ada Okafor p1"
    assert report.left_out == {"nodes without a key (Office)": 2, "relationships of nodes without a key": 4}
    assert "--key" in report.warnings[0]


def test_a_unique_property_is_the_default_key(native):
    native.query("CREATE CONSTRAINT team_code FOR (n:Team) REQUIRE n.code IS UNIQUE")
    try:
        native.query("MATCH (n:Team) SET n.code = size(n.name)")
        native.load("graph", types="WORKS_IN")
    finally:
        native.query("DROP CONSTRAINT team_code")
    assert facts(native)[::3] == ["p1 WORKS_IN 10", "p4 WORKS_IN 11"]


def test_nodes_that_share_a_key_are_refused_until_their_labels_are_put_before_it(graph):
    graph.query("CREATE (:Customer:__Node__ {id: 1})-[:PLACED]->(:Order {id: 1.0})")
    with pytest.raises(InputError, match=r'the key "1" .*--prefix\. Nothing was loaded'):
        graph.load("graph")
    assert names(graph) == []
    graph.load("graph", prefix=True)
    assert facts(graph) == ["Customer:1 PLACED Order:1"]


def test_a_node_with_a_bad_key_stops_the_load_or_is_skipped(native):
    native.query("MATCH (n {id: 'p4'}) SET n.id = [1, 2]")
    with pytest.raises(InputError, match="the key must be text or a number"):
        native.load("graph")
    assert native.load("graph", skip_bad_lines=True).bad == 1
    assert len(facts(native)) == 6


def test_replace_leaves_what_a_first_load_of_the_changed_graph_would(native):
    native.load("graph")
    native.query("MATCH (n:Person {id: 'p4'}) DETACH DELETE n")
    native.query(
        "MATCH (n:Manager), (o:Office {id: 'o2'}) REMOVE n:Manager, n.name CREATE (n)-[:VISITS]->(o)"
    )
    assert native.load("graph", replace=True).removed == 2 + 2 + 2  # Facts, names and labels.
    replaced = snapshot(native)
    native.remove("source", "graph")
    assert native.status().counts["entities"] == 0
    native.load("graph")
    assert snapshot(native) == replaced


def test_relationships_with_our_types_are_not_taken_for_ours(graph):
    graph.query("CREATE (a:Page {id: 'a'})-[:LINKS_TO]->(b:Page {id: 'b'})-[:SENTENCE]->(a)-[:FACT]->(b)")
    graph.load("graph")
    counts = graph.status().counts
    assert (counts["facts"], counts["links"], counts["sentences"]) == (3, 0, 0)
    graph.remove("source", "graph")
    assert graph.status().counts["relations"] == 0
    assert len(graph.query("MATCH (:Page)-[r]->() RETURN r")) == 3


def test_labels_filter_nearest(native, run):
    native.load("graph")
    native.train("transfer", dim=8, epochs=5)

    def ids(*labels):
        return sorted(each.id for each in native.nearest("Ada Okafor", label=labels))

    assert (ids("Person"), ids("manager", "Team")) == (["p2", "p3", "p4"], ["p2", "t1", "t2"])
    assert [
        each["id"] for each in json.loads(run("nearest", "p1", "--label", "Manager", "--json").stdout)
    ] == ["p2"]
    with pytest.raises(UnknownNameError) as caught:
        ids("People")
    assert caught.value.suggestions == ["Person", "Office", "Team", "Manager"]


def test_a_query_that_writes_is_refused(native):
    before = company.own_part(native)
    with pytest.raises(QueryError, match="writes"):
        native.load("graph", query="MATCH (a)-[r]->(b) SET a.seen = true RETURN a, r, b")
    assert company.own_part(native) == before


@pytest.mark.parametrize(
    ("files", "options", "error", "message"),
    [
        ((), {"labels": "person"}, UnknownNameError, 'no label "person". Did you mean:\n  Person$'),
        ((), {"types": "KNOWS"}, UnknownNameError, "no relationship type"),
        ((), {"query": "MATCH (a) RETURN a"}, UsageError, "This one returns a"),
        ((), {"query": "MATCH (a)-[r]->(b) RETURN a, b, r"}, UsageError, "another order"),
        ((), {"query": "RETURN 1", "labels": "Person"}, UsageError, "Leave out --labels"),
        ((), {"key": "absent"}, InputError, "nodes without a key"),
        ((), {"columns": "a"}, UsageError, "--columns goes with `load table`"),
        ((), {"database": "other"}, UsageError, "another database"),
        (("graph.csv",), {}, UsageError, "takes no file"),
        (("bolt://ada:secret@127.0.0.1",), {}, UsageError, "^Leave the login out(?!.*secret)"),
    ],
)
def test_misuse_is_explained_and_loads_nothing(native, files, options, error, message):
    with pytest.raises(error, match=message):
        native.load("graph", *files, **options)
    assert names(native) == []


def test_another_database_has_a_login_of_its_own(native, run):
    login = native.credentials()
    with Proxy(login.bolt) as proxy:
        uri = f"bolt://127.0.0.1:{proxy.port}"
        refused = run("load", "graph", uri)
        assert refused.exit_code == 1 and "SENSEGRAPH_SOURCE_PASSWORD" in refused.stderr
        assert run("load", "graph", uri, SENSEGRAPH_SOURCE_PASSWORD=login.password).exit_code == 0
        assert native.load("graph", replace(login, bolt=uri, database=None), replace=True).added == 0
        with pytest.raises(ServerError, match="--database"):
            native.load("graph", replace(login, bolt=uri), database="absent")
    assert native.remove("source", f"127.0.0.1:{proxy.port}").removed == 25


@pytest.mark.slow
def test_the_offline_importer_gives_the_same_graph(native, new_home):
    native.load("graph", source="s")
    native.load("aliases", [("p1", "Ada")])
    with sensegraph.connect(new_home()) as apart:
        apart.load("graph", native.credentials(), source="s", importer=True, write_to="vector")
        apart.load("aliases", [("p1", "Ada")])
        apart.remove("vectors", "vector")
        native.query("MATCH (n:Person|Team|Office) DETACH DELETE n")
        difference = (snapshot(native) - snapshot(apart)) + (snapshot(apart) - snapshot(native))
        assert list(difference) == [("['SensegraphTests']", "[]")]
        apart.stop()
