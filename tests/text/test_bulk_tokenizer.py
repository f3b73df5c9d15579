from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sensegraph.text import bulk_tokenizer, tokenizer, typography
from sensegraph.text.casing import TOKEN

texts = st.lists(st.text("ab_ .\n\0é́İ語😀\x1c") | st.text() | st.just("x" * 130)).map("".join)
texts = texts.filter(lambda text: not typography.INVISIBLE.search(text))


def code(token):
    return hash(typography.plain_letters(token) or token)


@given(st.lists(st.tuples(texts, st.lists(st.integers(0, 40))), max_size=3))
def test_the_scanner_finds_the_pieces_that_the_pattern_does(cases):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(bulk_tokenizer, "SLOT_BITS", 2)
        scanner = bulk_tokenizer.BulkTokenizer(code)
        for text, cuts in cases:
            parts = pairwise([0, *sorted(cuts + tokenizer.cuts(text)), len(text)])
            expected = [
                (code(each[0]), each.start()) for part in parts for each in TOKEN.finditer(text, *part)
            ]
            assert list(zip(*scanner(text, np.array(cuts, int)), strict=True)) == expected


@given(st.text("ab .\u00ad\u200b\u200cبﬁ語"))
def test_invisible_characters_are_passed_over_as_the_tokenizer_does(text):
    expected = [(code(text[start:end]), start) for start, end in tokenizer.spans(text, TOKEN)]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(bulk_tokenizer, "SLOT_BITS", 2)
        assert list(zip(*bulk_tokenizer.BulkTokenizer(code)(text), strict=True)) == expected


def test_a_cut_is_an_offset_into_the_text_as_given():
    values, starts = bulk_tokenizer.BulkTokenizer(len)("\u200ba\u00adbcd", np.array([4]))
    assert (values.tolist(), starts.tolist()) == ([2, 2], [1, 4])
