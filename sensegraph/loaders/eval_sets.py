"""Reads evaluation sets: entity relatedness in KORE's format, and word analogies in word2vec's."""

import re
from collections.abc import Iterator
from itertools import chain, pairwise

from sensegraph.loaders.files import COMMENTS, InputFile

_COMMENT = re.compile(r"\s*#+(?:\s|$)")
"""A `#` that a word follows at once may start an id, such as a hashtag. With a space, it is a comment."""

Ranking = tuple[str, list[str]]
"""A seed entity, and its candidates from most to least related."""

Analogy = tuple[str, list[str]]
"""A section, and the words a, b, c and d of "a is to b as c is to d"."""


def read_rankings(file: InputFile) -> list[Ranking]:
    """Reads a file in which each seed entity is followed by its candidates, on indented lines."""
    rankings: list[Ranking] = []
    seed_lines = []
    for (number, line), (_, following) in pairwise(chain(_lines(file), [(0, "")])):
        if line.startswith("#") and not following[:1].isspace():
            file.left_out[COMMENTS] += 1
        elif not line[0].isspace():
            rankings.append((line.strip(), []))
            seed_lines.append(number)
        elif rankings:
            rankings[-1][1].append(line.strip())
        else:
            file.reject(number, "expected a seed entity, not indented, before its candidates")
    for number, (seed, candidates) in zip(seed_lines, rankings, strict=True):
        if len(candidates) < 2:
            file.reject(number, f'expected two or more indented candidates below "{seed[:80]}"')
    return rankings


def read_analogies(file: InputFile) -> list[Analogy]:
    """Reads a file with four words on each line. A line that starts with a colon begins a section."""
    section, analogies = "", []
    for number, line in _lines(file):
        if line.lstrip().startswith(":"):
            section = line.strip(": \t").lower()
        elif len(words := line.lower().split()) == 4:
            analogies.append((section, words))
        elif words[0].startswith("#"):
            file.left_out[COMMENTS] += 1
        else:
            file.reject(number, f"expected 4 words with spaces between them, found {len(words)}")
    return analogies


def _lines(file: InputFile) -> Iterator[tuple[int, str]]:
    for number, line in file.lines(comments=False):
        if _COMMENT.match(line):
            file.left_out[COMMENTS] += 1
        else:
            yield number, line
