"""The methods of `Graph` that read a text: they link it, complete it or answer it."""

from collections.abc import Iterator
from typing import overload

from sensegraph.api.arguments import FilePath, Spans, as_paths
from sensegraph.api.base import GraphBase
from sensegraph.completion import cloze
from sensegraph.completion.request import Request
from sensegraph.errors import UsageError
from sensegraph.linking import EXPONENT, MIN_SCORE
from sensegraph.results import Completion, Link, LinkedDocument


class TextMethods(GraphBase):
    @overload
    def link(
        self,
        text: str,
        spans: Spans | None = None,
        *,
        method: str = ...,
        exponent: float = ...,
        min_score: float = ...,
    ) -> list[Link]: ...
    @overload
    def link(
        self, *, file: FilePath, method: str = ..., exponent: float = ..., min_score: float = ...
    ) -> Iterator[LinkedDocument]: ...
    def link(
        self,
        text: str | None = None,
        spans: Spans | None = None,
        *,
        file: FilePath | None = None,
        method: str = "ranker",
        exponent: float = EXPONENT,
        min_score: float = MIN_SCORE,
    ) -> list[Link] | Iterator[LinkedDocument]:
        """Finds the entities that a text names. Give either a text or a file.

        Args:
            text: The text to link.
            spans: The (start, end) offsets of the mentions to link, in code points. By default, the mentions
                are detected.
            file: A file of documents to link, instead of a text.
            method: How to choose among a mention's candidates: "ranker" (the trained ranker), "l2r" or "s2c"
                (the paper's two formulas), or "prior" (the most frequent entity).
            exponent: For "l2r" and "s2c": the exponent of the prior, from 0 to 1.
            min_score: Links that score less than this, from 0 to 1, are left out.

        Returns:
            For a text, its links in order. For a file, an iterator that yields each document as it is linked.

        Raises:
            UsageError: The text is too long, a span lies outside it, or another argument is out of range.
            InputError: The file cannot be read.
            NoVectorError: The graph's articles have not been trained on.
            ResizingError: Vectors of another dimension are being written.
            IncompatibleRunError: A live run does not match this release's tokenizer.

        Example:
            >>> for link in graph.link("Mercury is the closest planet to the Sun."):
            ...     print(link.text, link.title, link.score)
        """
        from sensegraph.linking import service

        service.check(method, exponent, min_score)
        if text is not None and file is None:
            return service.link_text(self._ready_linker, text, spans, method, exponent, min_score)
        if file is not None and text is None and spans is None:
            return service.link_file(self._ready_linker, as_paths(file)[0], method, exponent, min_score)
        raise UsageError("Give either a text, perhaps with spans, or a file of documents with --file.")

    def complete(
        self, text: str, subject: str | None = None, k: int = 10, paths: bool = True, min_score: float = 0
    ) -> list[Completion]:
        """Ranks the entities that could fill the blank in a sentence.

        Args:
            text: A sentence that names an entity and has one blank, `___`. If it has no blank, one is added
                at its end.
            subject: The entity that the sentence is about. By default, it is found in the text.
            k: How many entities to return, from 1 to 10,000.
            paths: Whether to rank by the relation paths from the known entity. If false, only the translation
                of the vectors is used, as in the paper, and no paths are returned.
            min_score: Entities that score less than this, from 0 to 1, are left out.

        Returns:
            The entities, likeliest first, each with the probability that it is right and a path that leads to
            it from the known entity. All scores are low if the graph does not seem to have the answer.

        Raises:
            UsageError: The text is empty, too long, a question or has several blanks, or `k` or `min_score`
                is out of range.
            UnknownNameError: The text names no entity that has trained facts.
            NoVectorError: No model has been trained on facts, or the subject has no vector.
            IncompatibleRunError: The live run does not match this release's tokenizer or its sentence
                encoder.

        Example:
            >>> graph.complete("Alan Turing was born in ___", k=3)
        """
        text, request = cloze.with_blank(text), Request(k, paths, min_score)
        return self._completer().complete(text, subject, request)

    def answer(
        self, question: str, topic: str | None = None, k: int = 10, paths: bool = True, min_score: float = 0
    ) -> list[Completion]:
        """Ranks the entities that could answer a question.

        Args:
            question: A question that names an entity.
            topic: The entity that the question is about. By default, it is found in the question.
            k: How many entities to return, from 1 to 10,000.
            paths: Whether to rank by the relation paths from the known entity. If false, only the translation
                of the vectors is used, as in the paper, and no paths are returned.
            min_score: Entities that score less than this, from 0 to 1, are left out.

        Returns:
            The entities, likeliest first, each with the probability that it is right and a path that leads to
            it from the topic. All scores are low if the graph does not seem to have the answer.

        Raises:
            UsageError: The question is empty, too long or has a blank, or `k` or `min_score` is out of range.
            UnknownNameError: The question names no entity that has trained facts.
            NoVectorError: No model has been trained on facts, or the topic has no vector.
            IncompatibleRunError: The live run does not match this release's tokenizer or its sentence
                encoder.

        Example:
            >>> graph.answer("Where was Alan Turing born?", k=3)
        """
        question, request = cloze.question(question), Request(k, paths, min_score)
        return self._completer().answer(question, topic, request)
