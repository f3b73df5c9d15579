"""Answers from a graph of facts and names alone: a shop, with its products and its staff."""

import itertools
import json
import random

import pytest

from sensegraph import UsageError
from tests.samples import article, question

COUNT = 60
COLOURS, BRANDS, LANDS = ["Red", "Green", "Blue"], ["Acme", "Zenith", "Orbit", "Nova"], ["Peru", "Chad"]
SIZES, TOWNS = ["Small", "Medium", "Large"], ["Ulm", "Graz", "Lyon"]
SETTINGS = {"dim": 16, "epochs": 6, "workers": 1}


def product(n):
    return f"SKU-{n:04}"


def shop(graph, _folder):
    facts = []
    for n in range(COUNT):
        own = [("brand", BRANDS[n % 4]), ("made_in", LANDS[n % 2]), ("launched", str(1990 + n % 7))]
        own += [("size", each) for each in SIZES[: 1 + n % 3]] + [("colour", COLOURS[n % 3])] * (n != 7)
        facts += [(product(n), *each) for each in [*own, ("designedBy", f"Clerk{n % 30}")]]
    for n in range(30):
        facts += [(f"Clerk{n}", "place_of_birth", TOWNS[n % 3]), (f"Clerk{n}", "P26", f"Spouse{n}")]
        facts += [(f"Clerk{n}", "REPORTS_TO", f"Clerk{n - 1}")] * (n > 0)
    facts += [("Clerk1", "located_in", "Graz"), ("Clerk1", "located_in", "Peru")]
    facts += [(each, "type", kind) for kind, own in (("Town", TOWNS), ("Country", LANDS)) for each in own]
    graph.load("triples", facts)
    names = [(product(n), "Lyon" if n == 9 else f"Widget Mark{n}") for n in range(COUNT)]
    graph.load("names", [*names, ("P26", "spouse")])
    graph.train("transfer", **SETTINGS)


def brand_questions(graph, folder):
    asked = "Who makes {}?", "What brand is {}?", "Which firm is behind the product {}?"
    lines = (question(asked[n % 3].format(f"[[{product(n)}|it]]"), BRANDS[n % 4]) for n in range(53))
    (folder / "questions.jsonl").write_text("".join(lines))
    graph.load("sentences", folder / "questions.jsonl")
    graph.train("transfer", **SETTINGS)


def ask(graph, text, **options):
    return (graph.answer if text.endswith("?") else graph.complete)(text, **options)


@pytest.fixture
def trained(prepared):
    return prepared(shop)


@pytest.fixture(params=[(shop,), (shop, brand_questions)], ids=["facts alone", "with questions of the brand"])
def either(prepared, request):
    return prepared(*request.param)


class TestWithOrWithoutLabels:
    @pytest.mark.parametrize(
        ("right", "texts"),
        [
            (
                "Blue",
                ["What colour is Widget Mark5?", "what color is sku-0005?", "The colour of SKU-0005 is"],
            ),
            ("Chad", ["Where is Widget Mark5 made?", "Widget Mark5 is manufactured in"]),
            ("Clerk5", ["Who designed the product Widget Mark5?", "___ is the designer of Widget Mark5."]),
            ("1995", ["When was Widget Mark5 launched?", "Widget Mark5 was launched in"]),
            ("Lyon", ["Where was Clerk5 born?", "Clerk5 was born in", "Tell me the birthplace of clerk5?"]),
            ("Clerk4", ["Who does Clerk5 report to?", "Who is Clerk5's boss?", "Clerk5 is managed by"]),
            ("Clerk6", ["Who reports to Clerk5?", "Who does Clerk5 manage?", "Clerk5 is the manager of"]),
            ("Spouse5", ["Who is Clerk5 married to?", "Clerk5's wife is"]),
        ],
    )
    def test_a_question_and_its_statement_get_the_fact(self, either, right, texts):
        for text in texts:
            first, second = ask(either, text, k=2)
            assert (text, first.id, len(first.path.relations)) == (text, right, 1)
            assert first.score > 0.5 > second.score

    @pytest.mark.parametrize(
        "text",
        [
            "What colour is Widget Mark7?",
            "Who killed Clerk5?",
            "When was Clerk5 born?",
            "How much does Widget Mark5 weigh?",
            "Widget Mark5 blorks zim",
            "Widget Mark5",
        ],
    )
    def test_no_answer_is_likely_if_the_graph_lacks_it(self, either, text):
        assert 0 < ask(either, text)[0].score < 0.5
        assert ask(either, text, min_score=0.5) == []


class TestFactsAlone:
    def test_every_right_answer_scores_high(self, trained):
        found = trained.answer("What sizes does Widget Mark5 come in?", min_score=0.5)
        assert sorted(each.id for each in found) == sorted(SIZES)
        assert found[0].id == trained.complete("SKU-0005's size is")[0].id == "Small"

    def test_the_kind_that_is_asked_for_picks_among_a_relations_answers(self, trained):
        assert trained.answer("Which town is Clerk1 located in?")[0].id == "Graz"
        assert trained.answer("Which country is Clerk1 located in?")[0].id == "Peru"
        assert {each.id for each in trained.answer("Where is Clerk1?", k=2)} == {"Graz", "Peru"}

    def test_of_two_namesakes_the_one_of_the_right_kind_is_meant(self, trained):
        assert trained.answer("What brand is Lyon?")[0].path.entities[0].id == product(9)
        assert trained.answer("Who was born in Lyon?")[0].path.entities[0].id == "Lyon"

    def test_without_paths_it_is_the_translation_by_the_relation(self, trained):
        found = trained.answer("What brand is Widget Mark5?", paths=False, k=1)
        assert [(each.id in BRANDS, each.path) for each in found] == [(True, None)]

    @pytest.mark.parametrize("min_score", [-0.1, 1.1, float("nan"), "high"])
    def test_a_bad_min_score_is_refused(self, trained, min_score):
        with pytest.raises(UsageError, match="from 0 to 1"):
            trained.answer("What brand is Widget Mark5?", min_score=min_score)

    def test_the_shell_says_when_no_answer_is_likely(self, trained, run):
        assert "No answer is likely" not in run("answer", "Where was Clerk5 born?").output
        assert "No answer is likely" in run("answer", "Who killed Clerk5?").stderr
        cut = "answer", "Who killed Clerk5?", "--min-score", "0.5"
        assert run(*cut).stdout == "No answer is likely enough.\n"
        assert json.loads(run(*cut, "--json").stdout) == []


@pytest.mark.parametrize("seed", range(4))
def test_any_small_graph_gives_probabilities(graph, seed):
    rng, names = random.Random(seed), ["Ann", "Bob", "Cy", "Di"][: 1 + seed]
    relations = ["likes", "_", "type", "/a/b/c./d/e/f", "是"]
    graph.load("triples", [(name, rng.choice(relations), rng.choice(names)) for name in names * (1 + seed)])
    graph.train("transfer", dim=4, epochs=1)
    for name, paths in itertools.product(names, (True, False)):
        for text in (f"Who likes {name}?", f"Which type is {name} or Bob?", f"{name} 是", f"___ {name}"):
            scores = [each.score for each in ask(graph, text, paths=paths)]
            assert len(scores) == len(names) - 1 and all(0 <= each <= 1 for each in scores)


def test_a_path_reads_the_same_in_python_and_in_the_shell(trained, run):
    trained.load("titles", [(product(5), "Widget Mark5 (gadget)")])
    line = "Widget Mark5 (gadget) -[made in]-> Chad"
    assert str(trained.answer("Where is SKU-0005 made?")[0].path) == line
    assert str(trained.paths(product(5), "Chad")[0]) == line
    assert line in run("answer", "Where is SKU-0005 made?").stdout
    assert line in run("paths", product(5), "Chad").stdout


def test_a_wording_is_learnt_from_the_articles_and_goes_with_them(trained, write):
    trained.load("titles", [(each, each) for each in (*TOWNS, *(f"Clerk{n}" for n in range(30)))])
    text = " ".join(
        f"As a baby, [[Clerk{n}]] once gurgled in lovely [[{TOWNS[n % 3]}]] too." for n in range(20)
    )
    trained.load("wikipedia", write("a.jsonl", article("Staff", text)))
    assert trained.complete("Clerk25 gurgled in", min_score=0.5) == []
    trained.load("sentences", from_articles=True)
    assert [each.id for each in trained.complete("Clerk25 gurgled in", min_score=0.5)] == ["wiki:Graz"]
    trained.remove("articles", "Staff")
    assert trained.complete("Clerk25 gurgled in", min_score=0.5) == []


def test_word_vectors_give_further_wordings(trained):
    assert trained.answer("What tint is Widget Mark5?", min_score=0.5) == []
    words = {"colour": [1.0, 0.1], "tint": [1.0, 0.2], "brand": [0.0, 1.0]}
    trained.query(
        "UNWIND keys($w) AS text CREATE (:Word {text: text, count: 9, embedding: $w[text]})", w=words
    )
    trained.close()
    assert [each.id for each in trained.answer("What tint is Widget Mark5?", min_score=0.5)] == ["Blue"]


@pytest.mark.slow
def test_a_pretrained_encoder_gives_further_wordings(trained):
    assert trained.answer("What pigment is Widget Mark5?", min_score=0.5) == []
    trained.train("transfer", **SETTINGS, encoder="sentence-transformers/all-MiniLM-L6-v2")
    assert [each.id for each in trained.answer("What pigment is Widget Mark5?", min_score=0.5)] == ["Blue"]
