import random
import subprocess
import sys

import pytest

from sensegraph import InputError, LoadReport, ServerError
from sensegraph.graph.writing import batch
from sensegraph.ingest import load
from tests import servers
from tests.graph.contents import SEEDS, column, empty, links, random_files, snapshot
from tests.samples import article

SLOW_LOAD = f"""
import sys, sensegraph, {load.__name__} as load
load.BATCH_WEIGHT = 4
sensegraph.connect().load("wikipedia", sys.argv[1])
"""


def test_a_freebase_entity_and_its_article_are_one_node(graph, write):
    graph.load("triples", write("facts.tsv", "m.01\t/people/person/place_of_birth\t/m/02\n"))
    graph.load("wikipedia", write("a.jsonl", article("Ada Lovelace", "Born in [[London]].")))
    graph.load("titles", write("titles.tsv", "/m/01\tAda_Lovelace\n/m/02\tLondon\n"))
    graph.load("names", write("names.tsv", "/m/01\tAda\n"))
    [row] = graph.query(
        "MATCH (:Article)-[:ABOUT]->(a)-[f:FACT]->(b)<-[:LINKS_TO]-(a) RETURN a, f.name, f.claims, b.id"
    )
    assert row == {
        "a": {"id": "/m/01", "mid": "/m/01", "title": "Ada Lovelace", "name": "Ada", "factCount": 1},
        "f.name": "place of birth",
        "f.claims": ["facts.tsv\t/m/01\t/m/02"],
        "b.id": "/m/02",
    }
    assert graph.status().counts["entities"] == 2


def test_senses_count_anchors_through_redirects(graph, write):
    text = "[[Mercury (planet)|Mercury]], [[Hg|mercury]], [[Mercury (element)|MERCURY]], [[Hg|Mercury]]."
    graph.load("wikipedia", write("a.jsonl", article("A", text)))
    graph.load("redirects", write("r.tsv", "Hg\tMercury (element)\n"))
    senses = [(sense.title, sense.anchors, sense.prior) for sense in graph.senses(" Mercury ")]
    assert senses == [("Mercury (element)", 3, 0.75), ("Mercury (planet)", 1, 0.25)]
    assert column(graph, "MATCH (s:Sense) RETURN s.name") == ["Mercury (element)", "Mercury (planet)"]


def test_a_redirect_with_more_links_than_its_target_still_resolves(graph, write):
    graph.load("links", write("l.tsv", "A\tOld\nB\tOld\nC\tNew\n"))
    graph.load("redirects", write("r.tsv", "Old\tNew\n"))
    assert links(graph) == ["A>New", "B>New", "C>New"]
    assert column(graph, "MATCH (r:Redirect)-->(e) RETURN r.title + '>' + e.id") == ["Old>wiki:New"]


def test_a_changed_redirect_undoes_its_merge(graph, write):
    graph.load("links", write("l.tsv", "A\tB\nX\tA\nY\tB\n"))
    graph.load("redirects", write("r.tsv", "A\tB\n"))
    assert links(graph) == ["X>B", "Y>B"]
    graph.load("redirects", write("r.tsv", "A\tC\n"))
    assert links(graph) == ["C>B", "X>C", "Y>B"]


@pytest.mark.parametrize("order", [(1, 2), (2, 1)])
def test_the_higher_revision_wins(graph, write, order):
    texts = {1: "[[Old|thing]]", 2: "[[New|thing]]"}
    for revision in order:
        graph.load("wikipedia", write(f"{-revision}.jsonl", article("A", texts[revision], revision=revision)))
    assert links(graph) == ["A>New"]
    assert [(sense.title, sense.anchors) for sense in graph.senses("thing")] == [("New", 1)]
    assert column(graph, "MATCH (e:Entity) RETURN e.title") == ["A", "New"]


def test_a_second_load_changes_nothing(graph, write):
    files = random_files(random.Random(0), write)
    for kind, path in files:
        graph.load(kind, path)
    before = snapshot(graph)
    assert [graph.load(kind, path).added for kind, path in files] == [0] * len(files)
    assert snapshot(graph) == before


@pytest.mark.parametrize("seed", SEEDS)
def test_the_graph_is_the_same_in_any_order_and_batching(graph, write, seed, monkeypatch):
    rng = random.Random(seed)
    files = random_files(rng, write)
    graphs = []
    for weight in (batch.BATCH_WEIGHT, batch.BATCH_WEIGHT, 11):
        monkeypatch.setattr(load, "BATCH_WEIGHT", weight)
        empty(graph)
        for kind, path in rng.sample(files, len(files)):
            graph.load(kind, path)
        graphs.append(snapshot(graph))
    assert graphs[0] == graphs[1] == graphs[2]
    assert not graph.query(
        "MATCH (n:Redirect|Identifier|Article|Sense) WHERE COUNT { (n)-->(:Entity) } <> 1 RETURN n"
    )


@pytest.mark.slow
def test_a_killed_load_is_finished_by_running_it_again(graph, write, own_server_environment):
    path = write("a.jsonl", "".join(article(f"A{n}", f"[[B{n % 7}|b]] [[A{n // 2}|a]]") for n in range(200)))
    graph.load("wikipedia", path)
    whole = snapshot(graph)
    servers.clear(graph)
    with subprocess.Popen([sys.executable, "-c", SLOW_LOAD, path], env=own_server_environment) as load:
        while load.poll() is None and graph.query("counts")[0]["articles"] < 5:
            pass
        load.kill()
    assert 0 < graph.load("wikipedia", path).added < 200
    assert snapshot(graph) == whole


@pytest.mark.slow
def test_two_loads_at_once_lose_no_anchor(graph, write, own_server_environment):
    paths = [
        write(f"{name}.jsonl", "".join(article(f"{name}{n}", "[[T|t]]") for n in range(60))) for name in "AB"
    ]
    loads = [
        subprocess.Popen([sys.executable, "-c", SLOW_LOAD, path], env=own_server_environment)
        for path in paths
    ]
    assert [load.wait() for load in loads] == [0, 0]
    assert [sense.anchors for sense in graph.senses("t")] == [120]


def test_a_bad_line_is_named_and_can_be_skipped(graph, write):
    path = write("facts.tsv", "a\tlikes\tb\n\nb\tlikes\na\tlikes\tb\nb\tlikes\tc\n")
    with pytest.raises(InputError, match=r"facts.tsv line 3: expected 3 columns .* Nothing was loaded"):
        graph.load("triples", path)
    assert graph.status().counts["facts"] == 0
    assert graph.load("triples", path, skip_bad_lines=True) == LoadReport(read=4, added=2, skipped=2, bad=1)


def test_text_that_looks_like_cypher_stays_text(graph, write):
    odd = "x'}) DETACH DELETE n // $k `\\u0027"
    graph.load("triples", write("f.tsv", f"{odd}\t{odd}\tb\n"))
    assert graph.query("MATCH (a)-[f:FACT]->() RETURN a.id, f.relation") == [{"a.id": odd, "f.relation": odd}]


def test_someone_elses_entities_are_left_alone(graph, write):
    graph.query("CREATE (:Entity {id: 'theirs'})")
    with pytest.raises(ServerError, match="did not write"):
        graph.load("links", write("l.tsv", "A\tB\n"))


def test_a_newer_format_is_refused(graph):
    graph.query("CREATE (:SensegraphFormat {version: 99})")
    with pytest.raises(ServerError, match="Upgrade sensegraph"):
        graph.status()


def test_the_tests_refuse_a_database_that_is_not_theirs(graph):
    graph.query("MATCH (n:SensegraphTests) REMOVE n:SensegraphTests SET n:Customer")
    try:
        with pytest.raises(servers.ForeignDataError):
            servers.clear(graph)
        assert graph.query("MATCH (n:Customer) RETURN count(n) AS n") == [{"n": 1}]
    finally:
        graph.query("MERGE (n:Customer) SET n:SensegraphTests REMOVE n:Customer")
