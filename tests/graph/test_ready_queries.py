import pytest

from sensegraph import cypher
from tests import samples
from tests.samples import article


def train(graph, folder):
    (folder / "more").write_text(
        article("Hub", " ".join(f"[[Spoke {n}|spoke]] " * (1 + (n == 39)) for n in range(40)))
        + article(
            "Note",
            "😀 Not this. The 😀 [[Tin (metal)|tin]] is soft. Nor this.\n[[Tin metal|Tin]]s [[Tin can|tin]]",
        )
        + article("Tin (metal)", "Soft.")
    )
    graph.load("wikipedia", folder / "more")
    graph.train("mpme", **samples.QUICK)


@pytest.fixture
def loaded(prepared):
    return prepared(samples.load_topics, train)


def column(rows, name):
    return [row[name] for row in rows]


def test_a_picture_shows_the_strongest_and_says_of_how_many(loaded):
    senses = loaded.query("senses_picture", phrase="SPOKE")
    assert senses[0] == {"path": "spoke -[5%]-> Spoke 39", "shown": "25 of 40 senses"}
    around = loaded.query("neighbourhood", name="Hub")
    assert (len(senses), column(around, "shown")) == (25, ["25 of 40 neighbours"] * 25)


def test_what_is_nearest_a_sense_is_of_its_topic(loaded):
    words = {row["sense"]: row["words"] for row in loaded.query("sense_words", phrase="mercury")}
    entities = {row["sense"]: row["entities"] for row in loaded.query("sense_entities", phrase="mercury")}
    for topic in ("Planet", "Metal"):
        own = {"mercury", *samples.TOPICS[topic].split(), *(f"{topic.lower()}{n}" for n in range(8))}
        assert len(own.intersection(words[f"{topic} 0"])) >= 8
        assert sorted(entities[f"{topic} 0"][:7]) == [f"{topic} {n}" for n in range(1, 8)]


def test_a_sense_is_shown_in_its_sentence(loaded):
    rows = loaded.query("sense_sentences", phrase="tin")
    assert rows[0] == {"sense": "Tin (metal)", "sentence": "The 😀 «tin» is soft.", "article": "Note"}


@pytest.mark.parametrize("name", ["Metal 0", "Quicksilver", "/m/0metal0"])
def test_the_phrases_of_an_entity(loaded, name):
    assert loaded.query("phrases", name=name) == [
        {"entity": "Metal 0", "phrase": "mercury", "anchors": 21, "shareOfPhrase": "50%", "phrasesInAll": 1}
    ]


def test_the_most_ambiguous_come_first(loaded):
    assert [(row["phrase"], row["senses"]) for row in loaded.query("ambiguous")] == [
        ("spoke", 40),
        ("tin", 3),
        ("mercury", 2),
    ]


@pytest.mark.parametrize(
    ("text", "found"),
    [("MERCUREY", "mercury"), ("obscrue rok", "Obscure rock"), ('"tin (metal) *:\\', "Tin (metal)")],
)
def test_search_forgives_case_spelling_and_marks(loaded, text, found):
    assert found in column(loaded.query("search", text=text), "found")[:2]
    assert loaded.query("search", text="~*") == []


def test_paths_follow_facts_and_links(loaded):
    assert loaded.query("paths", a="Spoke 1", b="Spoke 2") == [
        {"path": "Spoke 1 <-[links to]- Hub -[links to]-> Spoke 2", "shown": "1 of 1 paths"}
    ]
    assert column(loaded.query("paths", a="Metal 0", b="/m/0metal"), "path") == [
        "Metal 0 -[is a]-> /m/0metal"
    ]
    for other in ("Hub", "Metal 0", "Nobody"):
        assert loaded.query("paths", a="Hub", b=other) == []


@pytest.mark.parametrize("name", cypher.shipped())
def test_each_runs_with_its_own_example(loaded, name):
    assert all(len(str(value)) < 500 for row in loaded.query(name) for value in row.values())


def test_senses_that_a_redirect_would_merge_say_so_until_it_is_loaded(loaded, write):
    notes = {each.title: each.note for each in loaded.senses("tin") if each.note}
    assert (
        list(notes) == ["Tin metal"]
        and "Tin (metal)" in notes["Tin metal"]
        and "`load redirects`" in notes["Tin metal"]
    )
    loaded.load("redirects", write("r.tsv", "Tin metal\tTin (metal)\n"))
    assert [(each.title, each.note) for each in loaded.senses("tin")] == [
        ("Tin (metal)", None),
        ("Tin can", None),
    ]
