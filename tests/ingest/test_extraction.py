import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sensegraph import InputError, UsageError
from sensegraph.core.records import Anchor, Article
from sensegraph.ingest.extraction import clauses, rules, sentence_splitter
from tests.samples import article, sentence


def parsed(marked):
    fields = json.loads(article("Ada (poet)", marked))
    return Article(fields["title"], fields["text"], tuple(map(Anchor._make, fields["anchors"])), ())


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("[[A]] was born in [[B]].", "A | {subject} was born in {object}. | B"),
        ("In 1558, the [[A]] took [[B]], a town.", "A | In 1558, the {subject} took {object}, a town. | B"),
        ("[[A]] is a [[C]] company based in [[B]].", "A | {subject} is a C company based in {object}. | B"),
        (
            "Ada (1815–1852) met [[B]] in 1833.",
            "Ada (poet) | {subject} (1815–1852) met {object} in 1833. | B",
        ),
        ("See [[A|Al]]. Al wrote [[B]].", "A | {subject} wrote {object}. | B"),
        ("[[A|Dr. J. A]] lived in [[B|Yahoo! Town]].", "A | {subject} lived in {object}. | B"),
        ("[[A]] worked with Dr. J. Smith at [[B]].", "no_verb"),
        ("[[A]] was born in [[B]]", "incomplete"),
        ("[[A]] was born in [[B]]?", "question"),
        ("[[A]] was born in [[B]]" + " in" * 400 + ".", "too_long"),
        ("Adam was born in [[B]].", "few_links"),
        ("[[A]] and [[B]] are towns.", "no_verb"),
        ("[[A]] was not born in [[B]].", "no_verb"),
        ("[[A]] is an [[B]] company.", "no_verb"),
        ("The wife of [[A]] was born in [[B]].", "no_verb"),
        ("[[A]]'s wife was born in [[B]].", "no_verb"),
    ],
)
def test_a_sentence_is_kept_or_dropped_by_the_rule_that_fits(marked, expected):
    dropped = dict.fromkeys(rules.RULES, 0)
    found = []
    for title, (text, anchors) in rules.candidates([parsed(marked)], dropped):
        pair = clauses.subject_and_object(text, anchors)
        kept = pair and rules.statement(title, text, *pair)
        found.append(f"{kept.subject[5:]} | {kept.pattern} | {kept.object[5:]}" if kept else "no_verb")
    assert (found or [rule for rule, count in dropped.items() for _ in range(count)]) == [expected]


@given(st.lists(st.sampled_from(["Ada", " ", ". ", "\n", "? ", "Bo", "[[T|Bo]]", "[[U|x. Y]]", "[[V| ]]"])))
def test_splitting_loses_no_word_and_keeps_anchors_apart(pieces):
    source = parsed("".join(pieces))
    found = list(sentence_splitter.sentences(source))
    assert "".join("".join(each.text for each in found).split()) == "".join(source.text.split())
    for text, anchors in found:
        edges = [edge for anchor in anchors for edge in anchor[:2]]
        assert edges == sorted(edges)
        assert all(text[start:end] == "Bo" for start, end, target in anchors if target == "T")


def edges(graph):
    rows = graph.query(
        "MATCH (a)-[s:SENTENCE]->(b) RETURN a.title + ' ' + b.title AS pair, s.claims ORDER BY pair"
    )
    return [tuple(row.values()) for row in rows]


def test_mining_keeps_common_joined_pairs_and_follows_the_articles(graph, write):
    text = "[[A]] met [[B]]. [[A]] joined [[Bee]]. [[A]] met [[C]]. [[C]] met [[B]]. [[A]] met [[D]]. Title"
    graph.load("wikipedia", write("a.jsonl", article("X", text)))
    with pytest.raises(InputError, match="load triples"):
        graph.load("sentences", from_articles=True)
    graph.load("redirects", write("r.tsv", "Bee\tB\n"))
    graph.load("triples", write("f.tsv", "wiki:B\tknows\twiki:A\n"))
    graph.load("sentences", write("s.jsonl", sentence("[[wiki:A|A]] met [[wiki:B|B]].")))

    report = graph.load("sentences", from_articles=True, min_sentences=2)
    assert (report.read, report.added) == (6, 2)
    assert {rule: n for rule, n in report.dropped.items() if n} == {
        "incomplete": 1,
        "rare_entity": 1,
        "no_path": 2,
    }
    assert sorted(edges(graph)) == [
        ("A B", ["articles\twiki:A\twiki:B\tX", "s.jsonl\twiki:A\twiki:B"]),
        ("A B", ["articles\twiki:A\twiki:Bee\tX"]),
    ]
    assert graph.load("sentences", from_articles=True, min_sentences=2).added == 0

    graph.load("wikipedia", write("a.jsonl", article("X", "[[B]] left [[A]].", revision=1)))
    graph.load("sentences", from_articles=True, min_sentences=1)
    assert edges(graph) == [("A B", ["s.jsonl\twiki:A\twiki:B"]), ("B A", ["articles\twiki:B\twiki:A\tX"])]

    graph.load("wikipedia", write("a.jsonl", article("X", "[[C]] left [[A]].", revision=2)))
    assert graph.load("sentences", from_articles=True, min_sentences=10**30).dropped["rare_entity"] == 1

    graph.load("wikipedia", write("a.jsonl", article("X", "Nothing is linked.", revision=3)))
    assert graph.load("sentences", from_articles=True).read == 1
    assert edges(graph) == [("A B", ["s.jsonl\twiki:A\twiki:B"])]


def test_mining_keeps_a_sentence_that_mentions_both_ends_of_a_fact_and_does_not_train_on_it(graph, write):
    kept = ["Nobody knew [[C]], but [[A]]'s old pal [[Bee]] did.", "[[A]] met [[B]]."]
    others = ["[[A]] and [[B]] ran.", "So [[A]] is not near [[B]].", "[[A]]'s old pal [[C]] ran."]
    others.append("So [[A]]" + " ran and" * 6 + " saw [[B]].")
    graph.load("wikipedia", write("a.jsonl", article("X", " ".join(kept + others))))
    graph.load("redirects", write("r.tsv", "Bee\tB\n"))
    graph.load("triples", write("f.tsv", "wiki:B\tknows\twiki:A\n"))

    report = graph.load("sentences", from_articles=True)
    assert (report.read, report.added) == (6, 2)
    assert {rule: n for rule, n in report.dropped.items() if n} == {"no_verb": 4}
    assert sorted(edges(graph)) == [
        ("A B", ["articles\twiki:A\twiki:B\tX\tdistant"]),
        ("A B", ["articles\twiki:A\twiki:Bee\tX\tdistant"]),
    ]
    assert "sentences" not in graph.train("transfer", epochs=1, dim=4).metrics
    assert graph.load("sentences", from_articles=True).added == 0
    graph.remove("articles", "X")
    assert edges(graph) == []


def test_mining_takes_no_files(graph):
    with pytest.raises(UsageError, match="in place of files"):
        graph.load("sentences", "s.jsonl", from_articles=True)
    with pytest.raises(UsageError, match="or pass --from-articles"):
        graph.load("sentences")
