import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sensegraph import InputError
from sensegraph.core.records import Sentence
from sensegraph.loaders import dispatch
from sensegraph.loaders.files import InputFile
from sensegraph.text import patterns
from tests.samples import article, question, sentence


def test_both_shapes_become_sentences(write):
    lines = sentence("[[m.01|Ada]] met  {[[wiki:charles_Babbage|him]]}.") + question(
        "Who met [[/m/02|Bo]]?", "b", "a"
    )
    assert list(dispatch.read("sentences", InputFile(write("s.jsonl", lines)))) == [
        Sentence("/m/01", "wiki:Charles Babbage", "Ada met  {him}.", "{subject} met ({object})."),
        Sentence("a", "/m/02", "Who met Bo?", "Who met {object}?"),
        Sentence("b", "/m/02", "Who met Bo?", "Who met {object}?"),
    ]


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"text": "ab", "subject": [0, 1, "a"]}, '"object" is missing'),
        ({"text": "ab", "subject": [0, 1, "a"], "object": [1, 3, "b"]}, "no span"),
        ({"text": "ab", "subject": [0, 2, "a"], "object": [1, 2, "b"]}, "overlap"),
        ({"text": "ab", "subject": [0, 1, " "], "object": [1, 2, "b"]}, "id is empty"),
        ({"text": "ab", "subject": ["a"], "object": [1, 2, "b"]}, r"must be \[start, end, id\]"),
        ({"text": "a" * 1001}, "limit is 1,000"),
        ({"question": "ab", "topic": [0, 1, "a"], "answers": []}, "one or more ids"),
        (json.loads(article("A", "text")), "--from-articles"),
    ],
)
def test_a_bad_line_is_explained(write, fields, message):
    with pytest.raises(InputError, match=f"line 1: .*{message}"):
        list(dispatch.read("sentences", InputFile(write("s.jsonl", json.dumps(fields)))))


@given(
    st.lists(st.sampled_from(["{subject}", "{object}", "{", "}", " ", "é", "\n"]), min_size=4), st.randoms()
)
def test_a_pattern_has_each_placeholder_once_whatever_the_text(pieces, rng):
    text = "".join(pieces)
    a, b, c, d = sorted(rng.sample(range(len(text) + 1), 4))
    pattern = patterns.make(text, *rng.sample([(a, b), (c, d)], 2))
    for each in (pattern, patterns.cut_short(pattern)):
        assert (each.count(patterns.SUBJECT), each.count(patterns.OBJECT)) == (1, 1)
    assert patterns.cut_short(pattern).endswith((patterns.SUBJECT, patterns.OBJECT))
