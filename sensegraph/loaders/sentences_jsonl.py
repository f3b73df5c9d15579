"""Reads sentences and questions from JSON Lines, a JSON array, Parquet or rows.

Each is either `{"text", "subject", "object"}` or `{"question", "topic", "answers"}`.
"""

from collections.abc import Iterator
from itertools import chain
from typing import Any

from sensegraph.core import keys
from sensegraph.core.records import Sentence, Span
from sensegraph.loaders.files import InputFile
from sensegraph.loaders.json_lines import field, span
from sensegraph.loaders.objects import Objects
from sensegraph.loaders.rows import InputRows
from sensegraph.text import patterns

FIELDS = ("text", "subject", "object", "question", "topic", "answers", "title")
EXPECTED = '"text", "subject" and "object", or "question", "topic" and "answers"'


def read_sentences(file: InputFile | InputRows) -> Iterator[Sentence]:
    """Yields the sentences. A question gives one for each answer, with the answer as its subject."""
    return chain.from_iterable(read_lines(file))


def read_lines(file: InputFile | InputRows) -> Iterator[list[Sentence]]:
    """Yields the sentences of each line as a list, so that a question's answers stay together."""
    return Objects(FIELDS, EXPECTED, _sentences).read(file)


def _sentences(fields: dict[str, Any]) -> list[Sentence]:
    if fields.get("question") is not None:
        text = _text(fields, "question")
        place, topic = _entity(fields, "topic", text)
        answers = field(fields, "answers", list)
        if not answers or not all(isinstance(answer, str) for answer in answers):
            raise ValueError('"answers" must be a list of one or more ids')
        pattern = patterns.make(text, None, place)
        return [Sentence(answer, topic, text, pattern) for answer in sorted(set(map(_key, answers)))]
    if "subject" not in fields and "title" in fields:
        raise ValueError("this is an article: use `load wikipedia`, then `load sentences --from-articles`")
    text = _text(fields, "text")
    (first, subject), (second, object) = _entity(fields, "subject", text), _entity(fields, "object", text)
    if first[0] < second[1] and second[0] < first[1]:
        raise ValueError("the subject and the object overlap")
    return [Sentence(subject, object, text, patterns.make(text, first, second))]


def _text(fields: dict[str, Any], name: str) -> str:
    text: str = field(fields, name, str)
    if len(text) > patterns.MAX_LENGTH:
        raise ValueError(f'"{name}" has {len(text):,} characters, and the limit is {patterns.MAX_LENGTH:,}')
    return text


def _entity(fields: dict[str, Any], name: str, text: str) -> tuple[Span, str]:
    start, end, written = span(field(fields, name, list), len(text), name, "id")
    return (start, end), _key(written)


def _key(written: str) -> str:
    return keys.key(written.strip())
