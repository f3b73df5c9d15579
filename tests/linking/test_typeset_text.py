"""Text matches the graph however either of them is typeset, and a Wikipedia URL names its article."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sensegraph import InputError, UnknownNameError
from tests.samples import article, sentence

TOWNS = [
    "King's Lynn",
    "Bishop’s Castle",
    "Stoke-on-Trent",
    "Biel–Bienne",
    "Sheffield",
    "Málaga",
    "Mill Brook",
]
TYPESET = [
    ("King’s Lynn", "King's Lynn"),
    ("Bishop's Castle", "Bishop’s Castle"),
    ("Stoke\u2011on\u2011Trent", "Stoke-on-Trent"),
    ("Stoke–on–Trent", "Stoke-on-Trent"),
    ("Biel-Bienne", "Biel–Bienne"),
    ("Shef\u00adfield", "Sheffield"),
    ("Sheﬃeld", "Sheffield"),
    ("Ｓｈｅｆｆｉｅｌｄ", "Sheffield"),
    ("Ma\u0301laga", "Málaga"),
    ("Mill\u202f\u200bBrook", "Mill Brook"),
]
URL = "https://en.wikipedia.org/wiki/"


def train(graph, folder):
    links = [f"[[{town}]]" for town in TOWNS] + ["[[Harbour|the king’s quay]]", "[[Field|ﬁr\u00adwood]]"]
    text = " ".join(f"The boats sail to {each} today." for each in links)
    for kind, content in {
        "wikipedia": "".join(article(f"Note {n}", text) for n in range(8))
        + article("Odd", "At [[Harbour|the king's quay]] or [[Wharf|the king's quay]]."),
        "triples": "".join(f"wiki:{town}\tlies_in\twiki:Land {n}\n" for n, town in enumerate(TOWNS))
        + "q1\tlies_in\tq2\n",
        "names": "q1\tLand’s End\n",
        "sentences": "".join(
            sentence(f"[[wiki:{town}|X]] lies in [[wiki:Land {n}|Y]].") for n, town in enumerate(TOWNS)
        ),
    }.items():
        (folder / kind).write_text(content, encoding="utf-8")
        graph.load(kind, folder / kind)
    graph.train(dim=8, epochs=2, workers=1)


@pytest.fixture
def towns(prepared):
    return prepared(train)


def linked(graph, text, spans=None):
    return [(each.start, each.end, each.name, each.score) for each in graph.link(text, spans, min_score=0)]


@pytest.mark.parametrize(("written", "title"), TYPESET)
def test_a_name_is_found_in_any_typography(towns, written, title):
    text, span = f"\ufeffThe ﬁne boats sail to {written}\u200e today.", (23, 23 + len(written))
    [(*_, score)] = linked(towns, f"The fine boats sail to {title} today.")
    assert linked(towns, text) == linked(towns, text, [span]) == [(*span, title, pytest.approx(score))]
    assert [(each.title, each.anchors) for each in towns.senses(written)] == [(title, 8)]
    assert towns.nearest(written, 3) == towns.nearest(title, 3)
    assert towns.complete(f"{written} lies in ＿＿＿") == towns.complete(f"{title} lies in ___")
    assert towns.answer(f"What lies in {written}?") == towns.answer(f"What lies in {title}?")


def test_anchors_are_found_by_plain_text(towns):
    text = "We sail past firwood to the king's quay and Land's End."
    assert [each.name for each in towns.link(text, min_score=0)] == ["Field", "Harbour", "Land’s End"]


@pytest.mark.parametrize("phrase", ["the king's quay", "The King’s Quay"])
def test_the_typographies_of_a_phrase_share_their_senses(towns, phrase):
    found = [(each.title, each.anchors, each.prior) for each in towns.senses(phrase)]
    assert found == [("Harbour", 9, 0.9), ("Wharf", 1, 0.1)]


def test_offsets_cut_the_text_as_given(towns):
    noise = st.text("İﬃ…\u00ad\u200b\u0301\u00a0’😀", max_size=4)

    @settings(max_examples=20)
    @given(st.lists(st.tuples(noise, st.sampled_from(TYPESET)), min_size=1, max_size=3))
    def check(parts):
        text = "".join(f"{before} to {written}, " for before, (written, _) in parts)
        found = [(text[start:end], name) for start, end, name, _ in linked(towns, text)]
        assert found == [town for _, town in parts]

    check()


def test_threads_get_the_results_that_one_caller_does(towns):
    def ask(town):
        return linked(towns, f"Sail to {town}."), towns.complete(f"{town} lies in ___")

    expected = list(map(ask, TOWNS))
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(ask, TOWNS * 3)) == expected * 3


def test_gold_links_and_names_may_be_urls(towns, write):
    gold = {"text": "We left Málaga.", "anchors": [[8, 14, f"{URL}M%C3%A1laga#Port"]]}
    offered = gold | {"candidates": [[f"{URL}Málaga", f"{URL}Sheffield"]]}
    path = write("gold.jsonl", f"{json.dumps(gold)}\n{json.dumps(offered)}\n")
    assert towns.evaluate("linking", path)["micro_p@1"] == 1
    assert towns.nearest(f"{URL}King%27s_Lynn#History", 3) == towns.nearest("King's Lynn", 3)
    kore = write("kore.txt", f"{URL}Sheffield\n\t{URL}Mill_Brook\n\t{URL}M%C3%A1laga\n")
    assert towns.evaluate("relatedness", kore)["coverage"] == 1
    with pytest.raises(UnknownNameError):
        towns.nearest("https://en.wikipedia.org/?curid=1")


def test_an_evaluation_without_any_known_entity_says_so(towns, write):
    path = write("gold.jsonl", json.dumps({"text": "We left Málaga.", "anchors": [[8, 14, "Q8851"]]}))
    with pytest.raises(InputError, match=r'is in the graph.*The first is "Q8851"'):
        towns.evaluate("linking", path)


def test_a_url_is_a_title_in_tables_and_stays_an_id_in_triples(graph, write):
    graph.load("wikipedia", write("a.jsonl", article("A", f"In [[{URL}Oslo|town]].")))
    graph.load("redirects", write("r.tsv", f"{URL}Christiania\t{URL}Oslo\n"))
    graph.load("triples", write("f.tsv", f"{URL}Oslo\tin\tnorway\nwiki:{URL}Christiania\tnear\tsea\n"))
    heads = graph.query("MATCH (a)-[f:FACT]->() RETURN a.id AS id ORDER BY f.relation")
    assert [row["id"] for row in heads] == [f"{URL}Oslo", "wiki:Oslo"]
    assert [each.title for each in graph.senses("town")] == ["Oslo"]
    graph.load("titles", write("t.tsv", f"{URL}Oslo\t{URL}Oslo\n"))
    assert graph.query("MATCH (a)-[:FACT]->() RETURN DISTINCT a.id AS id") == [{"id": "wiki:Oslo"}]
    assert graph.remove("triples", f"{URL}Oslo", "in", "norway").removed == 1
    assert graph.remove("articles", f"{URL}A").removed == 1
