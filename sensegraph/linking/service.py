"""Implements `link`: checks the user's input, and returns the links whose scores are high enough."""

from collections.abc import Callable, Iterable, Iterator
from itertools import tee
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sensegraph.core.checks import check_fraction
from sensegraph.core.progress import progress
from sensegraph.core.records import checked_document
from sensegraph.errors import InputError, UsageError
from sensegraph.linking import METHODS, MIN_SCORE
from sensegraph.loaders.documents import read_documents
from sensegraph.loaders.files import InputFile
from sensegraph.results import Link, LinkedDocument

if TYPE_CHECKING:
    from sensegraph.linking.linker import Linker, Scored


def check(method: str, exponent: float, min_score: float = MIN_SCORE) -> None:
    """Raises UsageError if an option is invalid."""
    if method not in METHODS:
        raise UsageError(f'There is no method "{method}". Choose from {", ".join(METHODS)}.')
    check_fraction("exponent", exponent)
    check_fraction("min_score", min_score)


def link_text(
    linker: Callable[[], "Linker"],
    text: str,
    spans: Iterable[Any] | None,
    method: str,
    exponent: float,
    min_score: float,
) -> list[Link]:
    """Returns the links of one text. `linker` is called only once the text has passed its checks."""
    try:
        document = checked_document(text, spans)
    except ValueError as error:
        raise UsageError(f"Cannot link that: {error}.") from error
    [scored] = linker().scored([document], method, exponent)
    return links(text, scored, min_score)


def link_file(
    linker: Callable[[], "Linker"], path: Path, method: str, exponent: float, min_score: float
) -> Iterator[LinkedDocument]:
    """Returns an iterator over the links of each document in a file.

    The file is read through once first, so that a bad line is reported before any result.
    """
    file = InputFile(path)
    if not (total := sum(1 for _ in read_documents(file))):
        raise InputError(f"{path} holds no documents.")
    numbered, ahead = tee(read_documents(file))
    results = linker().scored((document for _, document in ahead), method, exponent)

    def linked() -> Iterator[LinkedDocument]:
        with progress(path.name, total, " documents") as advance:
            for (line, document), scored in zip(numbered, results, strict=True):
                yield LinkedDocument(line, document.title, links(document.text, scored, min_score))
                advance(1)

    return linked()


def links(text: str, scored: Iterable["Scored"], min_score: float = MIN_SCORE) -> list[Link]:
    """Returns a link to each mention's best candidate, if its score is at least `min_score`."""
    found = []
    for mention, scores in scored:
        start, end, candidates = mention.start, mention.end, mention.candidates
        if candidates and scores.max() >= min_score:
            entity = candidates[int(scores.argmax())].profile.entity
            found.append(
                Link(**vars(entity), start=start, end=end, text=text[start:end], score=float(scores.max()))
            )
    return found
