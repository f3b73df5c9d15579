"""Which phrases are mentions, in texts with and without capitals. Each note links the same entities."""

import random

import pytest

from sensegraph.graph.alias_table import AliasTable
from sensegraph.linking.detection import detect
from sensegraph.linking.truecasing import truecase
from tests.samples import article

NOTE = (
    "We love [[Contoso]] and [[Fabrikam]], and they buy [[Grace Hopper]] a [[NASA]] badge in [[Charlotte]]. "
    "The [[Turing machine]] of [[President]] [[McAdam]] is new on [[July 19]], said the [[Danish]] army. "
    "So the bell rings, and we take all day to call the sister of a friend in the [[UN]] today."
)


def train(graph, folder):
    notes = [article(f"Note {n}", NOTE) for n in range(24)]
    odd = article(
        "Odd", "The [[Danish army]] met [[Bell]] and [[the Contoso]] at [[FYI]].", outlinks=["Ida Okafor"]
    )
    (folder / "a.jsonl").write_text("".join([*notes, odd]))
    graph.load("wikipedia", folder / "a.jsonl")
    graph.train("mpme", dim=8, epochs=1, workers=1)


@pytest.fixture
def notes(prepared):
    return prepared(train)


def linked(graph, text):
    return [(each.text, each.title) for each in graph.link(text)]


@pytest.mark.parametrize("change", [str, str.lower, str.upper, str.title])
def test_the_same_entities_are_linked_in_any_letter_case(notes, change):
    text = change("We love Contoso, Fabrikam and NASA, and call Grace Hopper, McAdam and Ida Okafor today.")
    titles = ["Contoso", "Fabrikam", "NASA", "Grace Hopper", "McAdam", "Ida Okafor"]
    assert linked(notes, text) == [(change(title), title) for title in titles]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("we love contoso and nasa, said mcadam", "we love Contoso and NASA, said McAdam"),
        ("CONTOSO RINGS THE BELL IN CHARLOTTE", "Contoso rings the bell in Charlotte"),
        ("Fabrikam Rings The Bell Today", "Fabrikam rings the bell today"),
        ("ida okafor is new, so call okafor", "Ida Okafor is new, so call Okafor"),
        ("We call Bell and NASA. i love fabrikam", "We call Bell and NASA. i love Fabrikam"),
        ("We call Bell, Contoso and the XYZ.", "We call Bell, Contoso and the XYZ."),
    ],
)
def test_truecasing_writes_a_text_as_the_articles_would(notes, text, expected):
    assert [each.text for each in truecase(AliasTable(notes._database()), [text])] == [expected]


def test_truecasing_changes_only_letter_case_and_mentions_never_overlap(notes):
    rng = random.Random(0)
    pieces = "contoso NASA Grace hopper ida OKAFOR ß İ ǆ ﬁ U.N. van - . , ' \n my sister Hi 7 the".split(" ")
    texts = [
        "".join(each + rng.choice(("", " ", " ")) for each in rng.choices(pieces, k=n % 12))
        for n in range(400)
    ]
    alias_table = AliasTable(notes._database())
    for text, tokens, spans in zip(
        texts, truecase(alias_table, texts), detect(alias_table, texts, ()), strict=True
    ):
        assert [each.lower()[0] for each in tokens.text] == [each.lower()[0] for each in text]
        assert (offsets := [at for span in spans for at in span]) == sorted(offsets)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I call my sister Charlotte, and Charlotte is new.", []),
        ("call my new friend charlotte in contoso", ["contoso"]),
        ("We love Contoso. Thanks, Charlotte", ["Contoso"]),
        ("My sister is in Charlotte.", ["Charlotte"]),
        ("We call Grace Hopper. Thanks, Grace", ["Grace Hopper", "Grace"]),
        ("We call Charlotte Nwosu and Contoso Charlotte.", []),
        ("The President said so on July 19.", []),
        ("We call the Danish army and the Contoso team.", ["Danish", "Contoso"]),
        ("The Turing machine is in the U.N. today.", ["Turing machine", "U.N."]),
        ("FYI, we call Contoso.", ["Contoso"]),
        ("We call the sister of a friend of the army, Ngozi\nCharlotte, in Contoso-on-Sea.", []),
        ("Charlotte\nContoso", ["Charlotte", "Contoso"]),
        ("Ping Contoso today.", ["Contoso"]),
    ],
)
def test_only_whole_public_names_are_mentions(notes, text, expected):
    assert [each.text for each in notes.link(text)] == expected
