"""`load documents` and `load aliases`."""

import json
from itertools import permutations

import pytest

from sensegraph import AmbiguousNameError, InputError, UnknownNameError, UsageError
from sensegraph.graph import documents
from sensegraph.linking import documents as linking
from tests import company, samples
from tests.graph.contents import column, empty, snapshot

NOTES = [{"id": "a", "text": "Ask Ada about the Tide Pump."}, {"id": "b", "text": "Ada Okafor has SKU-7."}]
LOADS = {
    "names": [("p1", "Ada Okafor"), ("SKU-7", "Tide Pump")],
    "aliases": [("p1", "Ada")],
    "documents": NOTES,
}


def load_documents(graph, _folder):
    graph.load("documents", company.documents(), source="notes")


def train(graph, _folder):
    graph.train("mpme", **samples.QUICK)


@pytest.fixture
def trained(prepared):
    return prepared(company.create, company.load, load_documents, train)


def anchors(graph):
    return column(graph, "MATCH (m:Mention)-[:HAS_SENSE]->()-[:REFERS_TO]->(e) RETURN m.text + '>' + e.id")


def mentions(graph, id):
    rows = graph.query(
        """MATCH (d:Document {id: $id})-[m:MENTIONS]->(e:Entity)
        RETURN m.start AS start, m.end AS end, e.id AS id, m.score AS score ORDER BY start""",
        id=id,
    )
    return [(row["start"], row["end"], row["id"], pytest.approx(row["score"], abs=1e-4)) for row in rows]


def linked(graph, text):
    return [(each.start, each.end, each.id, each.score) for each in graph.link(text)]


@pytest.mark.parametrize("lean", [False, True])
def test_the_graph_is_the_same_in_whatever_order_names_and_documents_come(graph, lean):
    graphs = []
    for order in list(permutations(LOADS))[:: 1 + 4 * lean]:
        empty(graph)
        for kind in order:
            graph.load(kind, LOADS[kind], source=kind, lean=lean)
        graphs.append(snapshot(graph))
    assert anchors(graph) == ["ada okafor>p1", "ada>p1", "sku-7>SKU-7", "tide pump>SKU-7"]
    assert all(each == graphs[0] for each in graphs)
    assert graph.load("documents", NOTES, source="documents").added == 0 and snapshot(graph) == graphs[0]


def test_documents_keep_no_entity_whose_data_is_removed_and_leave_nothing_behind(graph):
    report = graph.load("documents", NOTES, source="documents")
    assert "No name of the graph's was found" in report.warnings[0]
    alone = snapshot(graph)
    for kind in ("names", "aliases"):
        graph.load(kind, LOADS[kind], source=kind)
    graph.load("titles", [("p1", "Ada Lovelace")], source="titles")
    assert "ada>wiki:Ada Lovelace" in anchors(graph)
    graph.remove("source", "names", "aliases", "titles")
    assert snapshot(graph) == alone
    assert graph.load("documents", NOTES[:1], source="documents", replace=True).removed == 1
    with pytest.raises(UnknownNameError, match="no such documents: a"):
        graph.remove("documents", "a")
    assert graph.remove("documents", "documents/a", "documents/b").missing == ["documents/b"]
    assert set(graph.status().counts.values()) == {0}


def test_a_search_for_names_that_was_cut_off_is_finished_by_the_next_training(prepared, monkeypatch):
    graph = prepared(company.create, company.load, load_documents)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(documents, "match_again", lambda *_: 1 / 0)
        graph.load("aliases", [("t1", "valve")])
    assert "valve>t1" not in anchors(graph)
    graph.train("mpme", dim=8, epochs=1, linker=False)
    assert "valve>t1" in anchors(graph)
    assert graph.query("MATCH ()-[m:MENTIONS]->() RETURN m") == []


def test_words_senses_search_and_link_work_without_wikipedia(trained, run):
    assert [(each.id, each.anchors) for each in trained.senses("ada okafor")] == [("p1", 24)]
    assert "Ada Okafor" in run("senses", "Ada Okafor").stdout
    assert {each.id for each in trained.search("voltage of a circuit", 4)} == {"p3", "p4", "t2", "o2"}
    assert {each.id for each in trained.nearest("p1", 3, "text")} == {"p2", "t1", "o1"}
    assert trained.nearest("valve", 1, "words")[0].id in next(iter(company.TEAMS.values())).split()
    assert [each.id for each in trained.link("Has Dev Rao been to Lisbon?")] == ["p4", "o1"]
    assert "«Oslo»" in trained.query("sense_sentences", phrase="oslo")[0]["sentence"]
    assert not any("document" in each.id for each in (*trained.nearest("p1", 50), *trained.related("p1", 50)))


def test_documents_take_no_place_in_the_index_of_entities(trained):
    with_vectors = column(trained, "MATCH (e:Entity) WHERE e.embedding IS NOT NULL RETURN e.id")
    assert with_vectors == ["o1", "o2", "p1", "p2", "p3", "p4", "t1", "t2"]
    assert trained.runs("mpme")[0].metrics["entities"] == 8
    assert {each.id for each in trained.nearest("p1", 3, "links")} == {"p2", "t1", "o1"}


def test_an_entity_that_documents_seldom_name_gets_an_inferred_vector(trained):
    trained.load("names", [("x1", "Frost Probe")])
    trained.load("documents", [{"text": "Dev Rao solders the Frost Probe to a circuit board in Oslo."}])
    found = trained.nearest("Frost Probe", 2, "text")
    assert found.inferred and {each.id for each in found} <= {"p3", "p4", "t2", "o2"}


def test_mentions_are_the_linkers_links_and_follow_loads_and_training(trained, monkeypatch):
    text = company.documents()[0]["text"]
    assert len(mentions(trained, "notes/d0")) == 16 and mentions(trained, "notes/d0") == linked(trained, text)
    trained.load("documents", [{"id": "d0", "text": "Only Cleo Marsh."}], source="notes")
    assert [each[:3] for each in mentions(trained, "notes/d0")] == [(5, 15, "p3")]

    write, written = documents.write_mentions, []
    monkeypatch.setattr(documents, "write_mentions", lambda *given: written.extend(given[1]) or write(*given))
    trained.refresh("mpme", gate=False)
    assert written == []
    trained.load("documents", [{"id": "new", "text": "Dev Rao has a valve."}], source="notes")
    trained.rollback()
    assert [title for title, *_ in written] == ["document:notes/new"] * 2
    assert mentions(trained, "notes/new") == linked(trained, "Dev Rao has a valve.")
    trained.train("mpme", **samples.QUICK, seed=4)
    assert len(written) == 2 + 13
    assert mentions(trained, "notes/d1") == linked(trained, company.documents()[1]["text"])


def test_linking_that_was_cut_off_is_finished_by_the_next_refresh(trained, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(linking.documents, "write_mentions", lambda *_: 1 / 0)
        trained.train("mpme", **samples.QUICK, seed=4)
    assert trained.refresh("mpme") == []
    assert mentions(trained, "notes/d1") == linked(trained, company.documents()[1]["text"])


def test_mentions_keep_no_entity_from_being_merged_or_removed(trained):
    trained.load("titles", [("p1", "Ada"), ("p2", "Ada")], source="titles")
    trained.refresh("mpme", gate=False)
    assert {each[2] for each in mentions(trained, "notes/d0")} == {"wiki:Ada", "t1", "o1"}
    trained.remove("source", "graph", "titles")
    assert column(trained, "MATCH (e:Entity) RETURN e.kind") == ["document"] * 12


def test_sentences_are_mined_from_documents(prepared):
    graph = prepared(company.create, company.load)
    graph.load("documents", [{"text": "Ada Okafor has moved to Lisbon."}])
    assert graph.load("sentences", from_articles=True, min_sentences=1).added == 1
    assert column(graph, "MATCH (a)-[:SENTENCE]->(b) RETURN a.id + b.id") == ["p1o1"]


def test_an_alias_names_an_entity_in_every_command(prepared, run, write):
    graph = prepared(company.create, company.load)
    table = write("aliases.csv", "ID;Alias\np1;The Boss\np1;AO\np3;Chief\np4;Chief\n")
    assert json.loads(run("load", "aliases", table, "--json").stdout)["added"] == 4
    assert graph.load("aliases", table).added == 0
    assert [each.id for each in graph.link("Is the boss in Oslo?")] == ["p1", "o2"]
    assert str(graph.paths("ao", "Lisbon")[0]) == "Ada Okafor -[BASED IN]-> Lisbon"
    graph.train("transfer", dim=8, epochs=5)
    assert graph.answer("Where is AO based?")[0].id == "o1"
    with pytest.raises(AmbiguousNameError):
        graph.nearest("Chief")
    assert graph.load("aliases", write("aliases.csv", "p3,Chief\n"), replace=True).removed == 3
    assert graph.nearest("Chief").entities[0].id == "p3"


def test_aliases_get_their_index_in_a_graph_from_an_earlier_release(prepared):
    graph = prepared(company.create, company.load)
    graph.query("DROP INDEX sensegraph_alias_key")
    assert [each.id for each in graph.link("Ask Ben Sato or Benny.")] == ["p2"]
    graph.load("aliases", [("p2", "Benny")])
    assert [each.id for each in graph.link("Ask Benny.")] == ["p2"]


def test_misuse_is_refused(graph):
    with pytest.raises(UsageError, match="takes no other kind"):
        graph.load("documents", NOTES, names=LOADS["names"])
    with pytest.raises(InputError, match="If it is a text"):
        graph.load("documents", ["A long text in place of a path. " * 20])
    with pytest.raises(UsageError, match="to estimate"):
        graph.estimate("documents", "notes")
