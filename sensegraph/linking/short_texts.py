"""Cuts single sentences out of a passage, as training examples of short texts.

In a whole article, a candidate that fits no other mention is probably wrong. In a question or a message there
may be no other mention, and a ranker that had seen only articles would doubt every link.
"""

import random
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate

from sensegraph.linking.candidates import Passage

_BREAK = re.compile(r"(?<=[^\W\d_]{2}[.!?])\s|\n")


def sample_sentences(passage: Passage, count: int) -> Iterator[tuple[Passage, slice]]:
    """Yields up to `count` sentences as passages, each with its part of the passage's candidates."""
    text, mentions = passage.text, passage.mentions
    cuts = [
        passage.start,
        *(each.end() for each in _BREAK.finditer(text, passage.start, passage.end)),
        passage.end,
    ]
    numbers = defaultdict(list)
    for number, mention in enumerate(mentions):
        numbers[bisect_right(cuts, mention.start) - 1].append(number)
    rows = [0, *accumulate(len(each.candidates) for each in mentions)]
    usable = [at for at, its in numbers.items() if rows[its[0]] < rows[its[-1] + 1]]
    for at in random.Random(len(text)).sample(usable, min(count, len(usable))):
        first, last, start = numbers[at][0], numbers[at][-1], cuts[at]
        sentence = text[start : max(cuts[at + 1], mentions[last].end)]
        moved = [
            each._replace(start=each.start - start, end=each.end - start)
            for each in mentions[first : last + 1]
        ]
        yield Passage(sentence, 0, len(sentence), moved, passage.language), slice(rows[first], rows[last + 1])
