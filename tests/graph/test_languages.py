"""Mentions and words follow the articles' language, and stay right beside those of an older release."""

import json

import pytest

from sensegraph.core.records import Anchor, Article
from sensegraph.graph import schema
from sensegraph.graph.writing import articles
from sensegraph.graph.writing.batch import write_batch
from tests.graph.contents import column, snapshot


def page(title, *anchors, language="tr", revision=0):
    """Returns an article whose anchors, each given as phrase>target, stand in sentences of their own."""
    text, found = "", []
    for phrase, target in (each.split(">") for each in anchors):
        found.append(Anchor(len(text) + 4, len(text) + 4 + len(phrase), target))
        text += f"bir {phrase} var. "
    outlinks = tuple(sorted({each.target for each in found}))
    return Article(title, text, tuple(found), outlinks, revision, language=language)


def store(graph, source, *pages):
    schema.create(graph._database())
    return write_batch(graph._database(), pages, source)


def store_as_release_0_1(graph, source, *pages):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(articles, "as_stored", lambda article: article._replace(language=""))
        store(graph, source, *pages)


def mentions(graph):
    return {row["m"]["text"]: row["m"]["count"] for row in graph.query("MATCH (m:Mention) RETURN m")}


def test_a_page_is_the_same_whether_or_not_its_file_says_that_it_is_english(graph):
    winner, loser = (page("A", "King’s>B", language="", revision=revision) for revision in (2, 1))
    assert [store(graph, "new", winner), store(graph, "old", loser)] == [1, 0]
    before = snapshot(graph)
    assert store(graph, "new", winner._replace(language="en")) == 0
    assert store(graph, "old", loser._replace(language="en")) == 0
    assert snapshot(graph) == before
    assert "language" not in json.loads(column(graph, "MATCH (p:OutrankedPage) RETURN p.json")[0])


@pytest.mark.parametrize(
    ("language", "expected"),
    [("tr", {"istanbul": 2, "ırmak": 2}), ("en", {"istanbul": 2, "irmak": 1, "ırmak": 1})],
)
def test_mentions_follow_the_language(graph, language, expected):
    article = page("A", "İstanbul>B", "istanbul>B", "Irmak>C", "ırmak>C", language=language)
    assert [store(graph, "a", article), store(graph, "a", article)] == [1, 0]
    assert mentions(graph) == expected
    assert [each.anchors for each in graph.senses("İSTANBUL")] == [2]
    assert [row["anchors"] for row in graph.query("senses", phrase="İstanbul")] == [2]
    assert [each.anchors for each in graph.senses("IRMAK")] == [expected.get("irmak", 2)]


def test_an_outranked_page_comes_back_in_its_language(graph):
    store(graph, "old", page("A", "Irmak>C", revision=1))
    store(graph, "new", page("A", "Ilgaz>D", revision=2))
    graph.remove("source", "new")
    assert mentions(graph) == {"ırmak": 1}


def test_an_older_releases_articles_are_found_replaced_and_removed_without_a_trace(graph):
    first, second = (page(title, "İzmir>B", "Irmak>C", "Ka\u00adş>D") for title in ("X", "Y"))
    store_as_release_0_1(graph, "a", first, second)
    assert mentions(graph) == {"i\u0307zmir": 2, "irmak": 2, "ka\u00adş": 2}
    assert [graph.senses(each)[0].anchors for each in ("İzmir", "Irmak", "Ka\u00adş")] == [2, 2, 2]
    assert store(graph, "a", first) == 1
    assert graph.senses("İzmir")[0].anchors == 2
    graph.remove("articles", "Y")
    assert mentions(graph) == {"izmir": 1, "ırmak": 1, "kaş": 1}
    graph.remove("articles", "X")
    assert mentions(graph) == {}


def test_turkish_trains_one_word_for_both_cases_and_is_linked(graph):
    anchors = "İzmir>Kent", "izmir>Kent", "Irmak>Akarsu", "ırmak>Akarsu"
    store(graph, "a", *(page(f"Not {number}", *anchors) for number in range(8)))
    graph.train("mpme", dim=8, epochs=1)
    words = column(graph, "MATCH (w:Word) RETURN w.text + ' ' + w.count")
    assert words == ["bir 32", "izmir 16", "var 32", "ırmak 16"]
    [row] = graph.query("MATCH (m:Mention {text: 'ırmak'}) RETURN m.linkedIn AS linked, m.foundIn AS found")
    assert row == {"linked": [8, 8, 0], "found": [8, 8, 0]}
    links = graph.link("İİİ ve İzmir ile Irmak", min_score=0)
    assert [(each.start, each.end, each.title) for each in links] == [(7, 12, "Kent"), (17, 22, "Akarsu")]


def test_a_turkish_run_of_an_older_release_still_links(graph):
    store_as_release_0_1(graph, "a", *(page(f"Not {n}", "İzmir>Kent", "Irmak>Akarsu") for n in range(8)))
    graph.train("mpme", dim=8, epochs=1)
    assert [each.title for each in graph.link("ve İzmir ile Irmak", min_score=0)] == ["Kent", "Akarsu"]


@pytest.mark.parametrize(
    ("typed", "anchor"), [("İZMİR", "İzmir"), ("IRMAK", "Irmak"), ("A’b", "A'b"), ("A'b", "A’b")]
)
def test_a_ready_query_finds_a_phrase_however_it_is_typed(graph, typed, anchor):
    store(graph, "source", page("Sayfa", f"{anchor}>Hedef"))
    assert [row["title"] for row in graph.query("senses", phrase=typed)] == ["Hedef"]
    assert graph.query("senses_picture", phrase=typed)
