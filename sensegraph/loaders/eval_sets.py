"""Reads evaluation sets: entity relatedness in KORE's format, and word analogies in word2vec's."""

from sensegraph.loaders.files import InputFile

Ranking = tuple[str, list[str]]
"""A seed entity, and its candidates from most to least related."""

Analogy = tuple[str, list[str]]
"""A section, and the words a, b, c and d of "a is to b as c is to d"."""


def read_rankings(file: InputFile) -> list[Ranking]:
    """Reads a file in which each seed entity is followed by its candidates, on indented lines."""
    rankings: list[Ranking] = []
    seed_lines = []
    for number, line in file.lines():
        if not line[0].isspace():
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
    for number, line in file.lines():
        if line.lstrip().startswith(":"):
            section = line.strip(": \t").lower()
        elif len(words := line.lower().split()) == 4:
            analogies.append((section, words))
        else:
            file.reject(number, f"expected 4 words with spaces between them, found {len(words)}")
    return analogies
