"""The queries of Browser's guide, run as Browser would run them."""

import pytest

from sensegraph.graph.browser import guide
from tests import samples
from tests.samples import article

NAMES = [name for _, names in guide.SECTIONS.values() for name in names]
WITHOUT_PARAMETERS = "ambiguous", *guide.SECTIONS["of_facts"][1]
EXAMPLES = {"phrase": " Mercury ", "name": "metal 0", "other": "Metal_3"}


def add_list(graph, folder):
    text = "See also the [[List of planets|Mercury]] for more of them.\n"
    text += "[[Metal 0|Mercury]]\nA [[Metal 0|silvery]] drop fell."
    (folder / "more").write_text(article("Note", text) + article("List of planets", "[[Note]] [[River 1]]"))
    graph.load("wikipedia", folder / "more")


def train(graph, _):
    graph.train("mpme", **samples.QUICK)
    graph.train("predictor", dim=8, workers=1)
    graph.predict("Metal 0", write=True, min_score=0, k=2)


def rows(graph, query, **given):
    return graph.query(guide.query(query, guide.Layout()), **EXAMPLES | given)


@pytest.fixture
def trained(prepared):
    return prepared(samples.load_topics, add_list, train)


@pytest.mark.parametrize("query", [name for name in NAMES if "picture" not in name])
def test_a_table_has_short_readable_cells_and_no_ids(trained, query):
    cells = [str(value) for row in rows(trained, query) for value in row.values()]
    assert any("Metal" in cell or "mercury" in cell or "(X, Y) ←" in cell for cell in cells)
    assert [cell for cell in cells if len(cell) > 200 or "wiki:" in cell or "Try the" in cell] == []
    assert [cell for cell in cells if cell.startswith("0.") and len(cell) > 4] == []


@pytest.mark.parametrize("query", [name for name in NAMES if name not in WITHOUT_PARAMETERS])
def test_a_miss_names_what_was_not_found(trained, query):
    [row] = rows(trained, query, phrase="qqqqq", name="qqqqq")
    assert "“qqqqq”" in str(row)


@pytest.mark.parametrize("query", ["paths", "paths_picture"])
def test_a_missing_path_says_why(trained, query):
    assert "“Metl 3”" in str(rows(trained, query, other="Metl 3"))
    assert "Both names mean Metal 0" in str(rows(trained, query, other="Quicksilver"))
    # Only the list joins these two.
    assert "No path" in str(rows(trained, query, name="Note", other="River 1"))


def test_an_untrained_graph_answers_every_query_and_says_what_needs_training(prepared):
    graph = prepared(samples.load_topics, add_list)
    found = {query: rows(graph, query) for query in NAMES}
    assert all(found.values())
    untrained = {query for query, its in found.items() if "sensegraph train" in str(its)}
    assert untrained == {"sense_words", "sense_entities", "nearest", "unlikely", "rules"}


def test_a_list_is_no_sense_and_each_sentence_is_one_with_the_phrase(trained):
    assert [row["sense"] for row in rows(trained, "senses")] == ["Metal 0", "Planet 0"]
    assert trained.query("senses_picture", phrase="mercury")[0]["shown"] == "2 of 2 senses"
    assert [(row["phrase"], row["senses"]) for row in rows(trained, "ambiguous")] == [("mercury", 2)]
    assert rows(trained, "search")[0]["senses"] == 2
    sentences = rows(trained, "sense_sentences")
    assert len(sentences) == 6 and all("«Mercury» " in row["sentence"] for row in sentences)


def test_a_path_is_a_line_of_titles_and_relations(trained):
    assert rows(trained, "paths", name="Venus", other="/m/0planet") == [
        {"path": "Planet 1  ─ is a →  /m/0planet"}
    ]


def test_only_the_newest_guides_are_kept(tmp_path, monkeypatch):
    monkeypatch.setattr(guide, "KEPT_GUIDES", 2)
    names = [guide.write(tmp_path, guide.Examples(phrase), guide.Layout()) for phrase in "abc"]
    assert len(set(names)) == 3 and len(list(tmp_path.glob("guide-*"))) == 2 * 2
    assert "“c”" in (tmp_path / f"{names[-1]}.html").read_text()
