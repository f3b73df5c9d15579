import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sensegraph import SensegraphError, UnknownNameError
from sensegraph.completion import cloze
from sensegraph.core.records import Known
from sensegraph.text import patterns
from sensegraph.text.gazetteer import Gazetteer

FACTS = {
    "Barack Obama": 50,
    "Michelle Yeoh": 5,
    "France": 900,
    "President": 80,
    "Film": 700,
    "It": 3,
    "C": 9,
    "C++": 8,
    "Titanic (1997 film)": 60,
    "Titanic (ship)": 6,
    "Tour de France": 7,
    "United States": 2000,
}
TITLES = list(FACTS)
KNOWN = [Known(t, t, None, t, ["US"] * (t == "United States"), [], n) for t, n in FACTS.items()]
NAMES = Gazetteer(Gazetteer.pack(KNOWN))


def read(text, given=None):
    (blank, _), *_ = cloze.sentence_blanks(
        cloze.with_blank(text), NAMES, given and TITLES.index(given), given or ""
    )
    return TITLES[blank.known], blank.pattern, blank.asks_subject


@pytest.mark.parametrize(
    ("text", "known", "pattern"),
    [
        ("Barack Obama was born in", "Barack Obama", "{subject} was born in {object}"),
        ("barack  obama made the film...", "Barack Obama", "{subject} made the film {object}"),
        (
            "In France, President Obama met _____.",
            "Barack Obama",
            "In France, President {subject} met {object}.",
        ),
        ("It was Obama's ___", "Barack Obama", "It was {subject}'s {object}"),
        ("___ directed the film Titanic.", "Titanic (1997 film)", "{subject} directed the film {object}."),
        ("Titanic (ship) sank in", "Titanic (ship)", "{subject} sank in {object}"),
        ("The Tour de France ends in", "Tour de France", "The {subject} ends in {object}"),
        ("C++ was made by", "C++", "{subject} was made by {object}"),
        ("The US borders", "United States", "The {subject} borders {object}"),
    ],
)
def test_the_known_entity_is_found_by_its_name(text, known, pattern):
    assert read(text) == (known, pattern, text.startswith("___"))


@pytest.mark.parametrize(
    ("text", "pattern"),
    [
        ("was born in", "{subject} was born in {object}"),
        ("He was born in ___.", "{subject} was born in {object}."),
        ("France welcomed Barack in", "France welcomed {subject} in {object}"),
        ("___ married.", "{subject} married {object}"),
    ],
)
def test_a_given_entity_takes_its_place_in_the_text(text, pattern):
    assert read(text, "Barack Obama") == ("Barack Obama", pattern, text.startswith("___"))


@pytest.mark.parametrize("text", ["Zorblax made the film", "Michelle Obama was born in", "It was born in"])
def test_no_other_entity_stands_in_for_an_unknown_one(text):
    with pytest.raises(UnknownNameError, match="--subject"):
        read(text)


@given(
    st.lists(
        st.sampled_from(
            ["___", "_", " ", ".", "{object}", "Obama", "C++", "İ", "\ud800", "\0", "(", ")", "He"]
        )
    ),
    st.sampled_from([None, "Barack Obama"]),
)
def test_any_text_gives_a_pattern_or_a_message(pieces, given):
    with contextlib.suppress(SensegraphError):
        _, pattern, _ = read("".join(pieces), given)
        assert pattern.count(patterns.SUBJECT) == pattern.count(patterns.OBJECT) == 1
        assert pattern.index(patterns.SUBJECT) < pattern.index(patterns.OBJECT)
