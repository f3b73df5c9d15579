"""The corrections of a trained ranker's probabilities, and the examples that it is trained on."""

from types import SimpleNamespace

import numpy as np
import pytest

from sensegraph import Entity
from sensegraph.core.records import Document
from sensegraph.graph.alias_table import Profile
from sensegraph.linking import unlinked_names
from sensegraph.linking.candidates import Candidate, Mention, Passage
from sensegraph.linking.corrections import corrected
from sensegraph.linking.features import Neighbour
from sensegraph.linking.short_texts import sample_sentences


def candidate(title, **evidence):
    return Candidate(Profile(Entity(title or "own", title, None, title or "Own")), **evidence)


def correct(mention, chances, **columns):
    size = len(chances)
    matrix = SimpleNamespace(
        passage=Passage("", 0, 0, [mention]),
        mention_of_row=np.zeros(size, int),
        candidates=mention.candidates,
    )
    usual = {"peers": 0, "near_best": 0, "borrowed": 0, "case": 1, "before": 0, "after": 0}
    filled = {name: np.full(size, value, float) for name, value in (usual | columns).items()}
    return corrected(np.array(chances), matrix, filled)


@pytest.mark.parametrize(
    ("phrase", "anchors", "title", "columns", "odds"),
    [
        ("word", 0, "Show", {}, 31),
        ("word", 3, "Show", {}, 4),
        ("word", 0, "Show", {"near_best": 0.3}, 1),
        ("word", 0, "Show", {"borrowed": 0.9}, 1),
        ("word", 0, "Town", {"before": Neighbour.PLACE}, 1),
        ("two words", 0, "Show", {}, 1),
    ],
)
def test_a_rare_word_that_nothing_supports_is_doubted(phrase, anchors, title, columns, odds):
    mention = Mention(0, 0, phrase, anchors, [candidate(title, named=True, uses=anchors)])
    assert correct(mention, [0.5], **columns) == pytest.approx([1 / (1 + odds)])


@pytest.mark.parametrize(
    ("columns", "gain"),
    [({}, 6), ({"after": Neighbour.COMMA}, 2.4), ({"near_best": 0.075}, 1.5), ({"case": 0}, 0)],
)
def test_peer_support_moves_probability_only_among_the_candidates(columns, gain):
    mention = Mention(0, 0, "new york", 9, [candidate("City"), candidate("Team")])
    city, team = correct(mention, [0.6, 0.2], **{"peers": [0.05, 0.2], "near_best": 0.5} | columns)
    assert (city + team, team / city) == pytest.approx((0.8, np.exp(gain) / 3))


def test_an_own_entity_gets_most_of_the_probability_of_none():
    mention = Mention(0, 0, "globex", 0, [candidate(None, named=True), candidate("Film", named=True)])
    assert correct(mention, [0.05, 0.15]) == pytest.approx([0.05 + 0.6 * 0.8, 0.15])


def test_an_articles_unlinked_names_become_spans():
    text = "Ada Byron met Tom Nwosu in May. Later Ada Byron and Tom Nwosu left Kent for the Engine Room."
    extended = unlinked_names.with_unlinked_names(Document(text, [(0, 9)], ["ada"], title="Engine"), "")
    found = [(text[slice(*span)], each) for span, each in zip(extended.spans, extended.targets, strict=True)]
    assert found == [("Ada Byron", "ada"), ("Tom Nwosu", ""), ("Kent", "")]


@pytest.mark.parametrize(
    ("anchors", "outlinks", "expected"),
    [(1, {"A"}, "A"), (1, {"Z"}, ""), (99, {"Z"}, None), (1, {"A", "B"}, None), (1, {"C"}, None)],
)
def test_an_unlinked_name_is_labelled_only_where_the_outlinks_leave_no_doubt(anchors, outlinks, expected):
    mention = Mention(0, 0, "x", anchors, [candidate("A"), candidate("B"), candidate("C", searched=0.5)])
    assert unlinked_names.target(mention, outlinks) == expected


def test_a_sampled_sentence_keeps_its_mentions_and_their_rows():
    text, both = "We met Ann. Bo and Cy left.\nNobody came. So did Di.", [candidate("A"), candidate("B")]
    offered = {"Ann": both, "Bo": [], "Cy": both[:1], "Di": []}
    mentions = [
        Mention(at := text.index(name), at + len(name), name, 0, its) for name, its in offered.items()
    ]
    sampled = {
        each.text: ([each.text[one.start : one.end] for one in each.mentions], rows)
        for each, rows in sample_sentences(Passage(text, 0, len(text), mentions), 9)
    }
    assert sampled == {
        "We met Ann. ": (["Ann"], slice(0, 2)),
        "Bo and Cy left.\n": (["Bo", "Cy"], slice(2, 3)),
    }
