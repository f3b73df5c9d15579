"""The streams that TRANSFER reads besides the facts."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from sensegraph.core.records import Known, Route, Sentence

Pair = tuple[str, str]


class SentenceStreams(NamedTuple):
    """What the sentence and path models train on. `paths` finds the relation paths of pairs of entities."""

    sentences: Iterable[Sentence]
    entities: Iterable[Known]
    paths: Callable[[Sequence[Pair]], Mapping[Pair, list[Route]]]
