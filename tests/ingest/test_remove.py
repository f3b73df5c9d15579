import random

import pytest

from sensegraph import InputError, RemoveReport, UnknownNameError, UsageError
from sensegraph.graph.writing import retraction
from tests.graph.contents import SEEDS, column, empty, links, random_files, snapshot
from tests.samples import article


def fresh(graph, files):
    empty(graph)
    for kind, path in files:
        graph.load(kind, path)
    return snapshot(graph)


@pytest.mark.parametrize("seed", SEEDS)
def test_what_is_left_equals_a_fresh_load_of_the_final_files(graph, write, seed, monkeypatch):
    rng = random.Random(seed)
    monkeypatch.setattr(retraction, "IN_A_BATCH", dict.fromkeys(retraction.IN_A_BATCH, rng.choice([2, 100])))
    fresh(graph, random_files(rng, write))
    # Each source gets a new whole truth, or goes.
    final = []
    for kind, path in rng.sample(files := random_files(rng, write), len(files)):
        if rng.random() < 0.2:
            graph.remove("source", path.name)
        else:
            graph.load(kind, path, replace=True)
            final.append((kind, path))
    for path in (path for kind, path in final if kind == "wikipedia"):
        first, *rest = path.read_text().splitlines(keepends=True)
        graph.remove("articles", file=write("gone", first), source=path.name)
        path.write_text("".join(rest))
    assert snapshot(graph) == fresh(graph, final)


def test_a_newer_article_replaces_text_outlinks_and_anchor_counts(graph, write):
    graph.load(
        "wikipedia", write("a.jsonl", article("A", "[[B|x]] [[C|x]] [[C|y]]") + article("D", "[[C|x]]"))
    )
    newer = write("a.jsonl", article("A", "[[B|x]] [[B|x]] [[E|z]]") + article("D", "[[C|x]]"))
    assert graph.load("wikipedia", newer).added == 1
    assert [(sense.title, sense.anchors) for sense in graph.senses("x")] == [("B", 2), ("C", 1)]
    assert snapshot(graph) == fresh(graph, [("wikipedia", newer)])


def test_a_page_that_became_a_redirect_merges_into_its_target(graph, write):
    graph.load("wikipedia", write("a.jsonl", article("A", "[[Z]]") + article("B", "[[A|x]] [[C|x]]")))
    graph.load("redirects", write("r.tsv", "A\tC\n"))
    assert links(graph) == ["B>C"]
    assert [(sense.title, sense.anchors) for sense in graph.senses("x")] == [("C", 2)]
    graph.remove("source", "r.tsv")
    assert links(graph) == ["A>Z", "B>A", "B>C"]


def test_named_triples_go_under_any_spelling(graph, write):
    graph.load("titles", titles := write("t.tsv", "/m/01\tAda\n"))
    graph.load("triples", write("f.tsv", "/m/01\tknows\tb\n/m/01\tlikes\tb\nb\towns\tc\n"))
    report = graph.remove("triples", "wiki:Ada", "knows", "b", "b", "owns", "c", "m.01", "hates", "b")
    assert report == RemoveReport(2, 1, ["/m/01 hates b"])
    assert snapshot(graph) == fresh(
        graph, [("titles", titles), ("triples", write("f.tsv", "/m/01\tlikes\tb\n"))]
    )


def test_one_sources_removal_leaves_what_another_says(graph, write):
    for name in ("one", "two"):
        graph.load("triples", write(name, "a\tlikes\tb\n"))
    graph.remove("triples", file=write("gone.csv", "Head,Relation,Tail\na,likes,b\n"), source="one")
    assert column(graph, "MATCH ()-[fact:FACT]->() RETURN fact.claims") == [["two\ta\tb"]]


@pytest.mark.parametrize(
    "listed",
    [
        "Paris, Texas\nB\n",
        '\ufeffTo delete,\r\nTITLE,\r\n"Paris, Texas",\r\n,\r\nb,\r\n',
        "wiki:B\nParis,_Texas",
    ],
)
def test_a_list_of_titles_is_read_as_people_save_it(graph, write, listed):
    graph.load(
        "wikipedia", write("a.jsonl", "".join(article(each, "") for each in ("Paris, Texas", "B", "C")))
    )
    assert graph.remove("articles", file=write("gone.csv", listed)) == RemoveReport(2, 0, [])
    assert column(graph, "MATCH (n:Entity|Article) RETURN n.title") == ["C", "C"]


def test_a_mistake_removes_nothing(graph, write):
    graph.load("triples", write("f.tsv", "a\tlikes\tb\nb\tlikes\tc\n"))
    before = snapshot(graph)
    for content, message in (("a\tlikes\tb\nb\tlikes\n", "line 2"), ("", "f.tsv")):
        with pytest.raises(InputError, match=message):
            graph.load("triples", write("f.tsv", content), replace=True)
        with pytest.raises(InputError, match=message):
            graph.remove("triples", file=write("f.tsv", content))
    with pytest.raises(UsageError, match="--skip-bad-lines"):
        graph.load("triples", write("f.tsv", "a\tlikes\tb\n"), replace=True, skip_bad_lines=True)
    with pytest.raises(UsageError, match=r"which source the files stand for: f\.tsv"):
        graph.load("triples", write("newer.tsv", "a\tlikes\tb\n"), replace=True)
    with pytest.raises(UnknownNameError, match=r"(?s)Did you mean.*f\.tsv"):
        graph.remove("source", "f.csv")
    with pytest.raises(UnknownNameError, match="no such articles: Nowhere"):
        graph.remove("articles", "Nowhere")
    assert snapshot(graph) == before
