"""A lean graph, beside the default graph of the same files."""

import random
from collections import Counter

import pytest

from sensegraph import UsageError, cypher
from sensegraph.graph import schema
from sensegraph.graph.browser import guide
from sensegraph.graph.neighbourhood import edges_of
from sensegraph.graph.writing import batch
from sensegraph.ingest import load
from tests import samples, servers
from tests.graph.contents import SEEDS, column, empty, links, random_files, snapshot
from tests.samples import article

ALL_EDGES = """
MATCH (a)-[edge]->(b)
RETURN properties(a) AS a, type(edge) AS type, properties(edge) AS edge, properties(b) AS b,
       EXISTS { (:Article)-->(a) } AS article, [end IN [a, b] | [(i:Identifier)-->(end) | i.value]] AS ids
"""


@pytest.fixture
def lean(graph):
    schema.create(graph._database(), lean=True)
    return graph


def contents(graph, made_lean=False):
    """The nodes and edges. With `made_lean`, a default graph's edges lose what the manual says they do."""
    nodes = graph.query("MATCH (n:!SensegraphFormat) RETURN properties(n) AS n")
    edges = graph.query(ALL_EDGES)
    for row in edges if made_lean else ():
        edge, ends = row["edge"], (row["a"], row["b"])
        if row["type"] == "HAS_SENSE" and edge["targets"] == [row["b"]["name"]]:
            del edge["targets"], edge["counts"]
        elif row["type"] in ("LINKS_TO", "LINKS_TO_SELF", "FACT"):
            if edge.pop("name", None):
                implied = [min(ids, default=end["id"]) for ids, end in zip(row["ids"], ends, strict=True)]
            else:
                implied = [*(f"wiki:{end['title']}" for end in ends), *["article"] * row["article"]]
            edge["claims"] = sorted({"\t" + claim.split("\t", 1)[1] for claim in edge["claims"]})
            if edge["claims"] == ["\t".join(["", *implied])]:
                del edge["claims"]
    return Counter(
        repr([sorted(each.items()) if isinstance(each, dict) else each for each in list(row.values())[:4]])
        for row in nodes + edges
    )


@pytest.mark.parametrize("seed", SEEDS)
def test_it_follows_the_default_graph_through_merges_splits_and_removals(graph, write, seed, monkeypatch):
    def history():
        """The second round's files have the names of the first, so they change its pages and titles."""
        rng = random.Random(seed)
        for replace in (False, True):
            for kind, path in rng.sample(files := random_files(rng, write), len(files)):
                graph.load(kind, path, replace=replace and kind not in ("links", "triples"), source=path.name)
                yield
        graph.remove("articles", column(graph, "MATCH (page:Article|Redirect) RETURN page.title")[::2])
        yield
        facts = column(graph, "MATCH (a)-[fact:FACT]->(b) RETURN [a.id, fact.relation, b.id]")
        graph.remove("triples", *facts[::2])
        yield

    expected = [contents(graph, made_lean=True) for _ in history()]
    empty(graph)
    schema.create(graph._database(), lean=True)
    monkeypatch.setattr(load, "BATCH_WEIGHT", 11 if seed % 2 else batch.BATCH_WEIGHT)
    for _, wanted in zip(history(), expected, strict=True):
        assert contents(graph) == wanted


def test_an_edge_stores_only_what_its_entities_do_not_imply(lean, write):
    lean.load("wikipedia", write("a.jsonl", article("A", "[[B|b]] [[Old|c]]")))
    lean.load("redirects", [("Old", "C")])
    lean.load("triples", [("q1", "/film/film/genre", "q2")])
    lean.load("titles", [("q1", "A")])
    found = lean.query(
        "MATCH ()-[e:FACT|LINKS_TO|HAS_SENSE]->(b) RETURN properties(e) AS p ORDER BY type(e), b.name"
    )
    anchor = {"count": 1, "prior": 1.0, "share": "100%"}
    assert [row["p"] for row in found] == [
        {"relation": "/film/film/genre"},
        anchor,
        anchor | {"targets": ["Old"], "counts": [1]},
        {},
        {"claims": ["\twiki:A\twiki:Old\tarticle"]},
    ]
    assert [edge.name for edge in edges_of(lean._database(), "q2")] == ["genre"]


def test_a_newer_article_keeps_the_links_that_a_table_gave_too(lean, write):
    lean.load("links", [("A", "Both"), ("A", "Table")])
    lean.load("wikipedia", write("old.jsonl", article("A", "[[Both]] [[Old]]", revision=1)))
    lean.load("wikipedia", write("new.jsonl", article("A", "[[New]]", revision=2)))
    assert links(lean) == ["A>Both", "A>New", "A>Table"]


def test_a_second_load_changes_nothing(lean, write):
    files = random_files(random.Random(0), write)
    for kind, path in files:
        lean.load(kind, path)
    before = snapshot(lean)
    assert [lean.load(kind, path).added for kind, path in files] == [0] * len(files)
    assert snapshot(lean) == before


def test_the_ready_queries_give_the_default_graphs_answers(graph, tmp_path):
    def answers():
        samples.load_topics(graph, tmp_path)
        phrase = {"phrase": "mercury"}
        return [
            *(graph.query(name, **phrase) for name in ("senses", "sense_sentences")),
            *(graph.query(name) for name in ("counts", "ambiguous")),
            graph.query("phrases", name="Venus"),
            sorted(map(repr, graph.query("neighbourhood", name="/m/0metal"))),
            sorted(map(repr, edges_of(graph._database(), graph.senses("mercury")[0].id))),
        ]

    expected = answers()
    servers.clear(graph)
    schema.create(graph._database(), lean=True)
    assert all(expected) and answers() == expected


def test_a_removal_that_needs_sources_is_refused_and_changes_nothing(lean):
    lean.load("triples", [("a", "likes", "b")], source="mine")
    lean.load("names", [("a", "Ann")], source="mine")
    before = snapshot(lean)
    with pytest.raises(UsageError, match=r"`remove source` needs the sources .* lean graph leaves out"):
        lean.remove("source", "mine")
    with pytest.raises(UsageError, match="`remove triples --source` needs the sources"):
        lean.remove("triples", "a", "likes", "b", source="mine")
    assert snapshot(lean) == before


def test_replace_works_for_articles_and_is_refused_for_links_before_any_change(lean, write):
    for titles in ("AB", "B"):
        pages = write("pages.jsonl", "".join(article(title, f"[[{title} too]]") for title in titles))
        lean.load("wikipedia", pages, replace=True)
    assert links(lean) == ["B>B too"]
    before = snapshot(lean)
    for kind, rows in (("links", [("C", "D")]), ("triples", [("c", "likes", "d")])):
        with pytest.raises(UsageError, match="--replace needs the sources"):
            lean.load(kind, rows, source="mine", replace=True)
    assert snapshot(lean) == before


def test_a_refresh_and_a_rollback_keep_a_lean_run_lean(lean, tmp_path):
    def vectors():
        found = lean.query("MATCH (e:Entity) RETURN e.id AS id, [e.embedding, e.factEmbedding] AS both")
        return {row["id"]: row["both"] for row in found if any(row["both"])}

    samples.load_topics(lean, tmp_path)
    lean.train(**samples.QUICK, lean=True)
    before = vectors()
    lean.load("wikipedia", [{"title": "Metal 9", "text": "ore", "anchors": [[0, 3, "Metal 1"]]}])
    lean.load("links", [("Metal 9", f"Metal {member}") for member in range(samples.MEMBERS)])
    lean.load("triples", [("new", "/thing/is_a", "/m/0metal")])
    lean.refresh(force=True)
    assert lean.nearest("new", k=1, space="facts")[0].id.startswith("/m/0metal")
    assert lean.nearest("Metal 9", k=1, space="links")[0].title.startswith("Metal")
    lean.rollback()
    assert vectors() == before
    assert not servers.vector_indexes(lean)
    assert column(lean, "MATCH ()-[fact:FACT]->() RETURN count(fact.embedding)") == [0]


def test_a_default_graph_that_holds_data_cannot_become_lean(graph):
    graph.load("links", [("A", "B")])
    before = snapshot(graph)
    with pytest.raises(UsageError, match="already holds data that is not lean"):
        schema.create(graph._database(), lean=True)
    assert snapshot(graph) == before


def test_its_format_stays_above_that_of_releases_without_lean_graphs(lean):
    lean.load("links", [("A", "B")])
    schema.complete(lean._database())
    assert column(lean, "MATCH (n:SensegraphFormat) RETURN properties(n)") == [{"version": 3, "lean": True}]


def test_a_new_fact_gets_no_copy_of_a_lean_runs_vector(graph):
    graph.load("triples", [("a", "likes", "b")])
    graph.query("MATCH (relation:Relation) SET relation.embedding = [0.5]")
    for tail, lean_run in (("c", True), ("d", False)):
        schema.mark_lean_run(graph._database(), lean_run)
        graph.load("triples", [("a", "likes", tail)])
    assert column(graph, "MATCH ()-[f:FACT]->(b) WHERE f.embedding = [0.5] RETURN b.id") == ["d"]


def test_browser_captions_a_lean_graphs_facts_with_their_relations(tmp_path):
    guide.write(tmp_path, guide.Examples(), guide.Layout(lean=True, caption="name"))
    usual = (cypher.FOLDER / "browser" / guide.STYLE).read_text().splitlines()
    [changed] = set((tmp_path / guide.STYLE).read_text().splitlines()) - set(usual)
    assert changed.startswith("relationship.FACT") and changed.endswith('caption: "{relation}"; }')
