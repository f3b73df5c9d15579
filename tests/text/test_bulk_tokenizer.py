from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sensegraph.text import bulk_tokenizer, tokenizer
from sensegraph.text.casing import TOKEN

texts = st.lists(st.text("ab_ .\n\0é́İ語😀\x1c") | st.text() | st.just("x" * 130)).map("".join)


@given(st.lists(st.tuples(texts, st.lists(st.integers(0, 40))), max_size=3))
def test_the_scanner_finds_the_pieces_that_the_pattern_does(cases):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(bulk_tokenizer, "SLOT_BITS", 2)
        scanner = bulk_tokenizer.BulkTokenizer(hash)
        for text, cuts in cases:
            parts = pairwise([0, *sorted(cuts + tokenizer.cuts(text)), len(text)])
            expected = [
                (hash(each[0]), each.start()) for part in parts for each in TOKEN.finditer(text, *part)
            ]
            assert list(zip(*scanner(text, np.array(cuts, int)), strict=True)) == expected
