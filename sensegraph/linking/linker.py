"""Links documents with the graph's live runs: detects mentions, lists their candidates and scores them."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from sensegraph.core.batching import batches
from sensegraph.core.records import Document
from sensegraph.core.vectors import Array
from sensegraph.embeddings.registry import linking_model
from sensegraph.errors import NoVectorError, ResizingError
from sensegraph.graph import lookup, runs, streaming
from sensegraph.graph.alias_table import AliasTable
from sensegraph.graph.database import Database
from sensegraph.linking import EXPONENT, unsupervised
from sensegraph.linking.candidates import CandidateGenerator, Mention, Passage
from sensegraph.linking.context import Vocabulary, in_sight
from sensegraph.linking.detection import find_mentions
from sensegraph.linking.features import FeatureMatrix
from sensegraph.linking.ranker import Ranker
from sensegraph.linking.truecasing import truecase
from sensegraph.text import tokenizer

CHARACTERS_IN_A_BATCH = 200_000


class Scored(NamedTuple):
    """A mention with the scores of its candidates."""

    mention: Mention
    scores: Array
    """One score for each candidate, in the same order."""


class Linker:
    """Holds the live runs that linking needs. It is valid while `runs.extent` stays the same.

    Threads may share it, because nothing in it changes: each call has its own `AliasTable`.
    """

    def __init__(self, database: Database, ranker: Ranker | None = None) -> None:
        """Uses the graph's live ranker, unless another is given."""
        self.database, self.extent = database, runs.extent(database)
        self.language = lookup.language(database)
        history = runs.every(database)
        self.vectors, coming = (
            runs.find(history, linking_model(), status) for status in ("live", "publishing")
        )
        self._resizing = bool(
            self.vectors and coming and self.vectors.settings["dim"] != coming.settings["dim"]
        )
        if self.vectors:
            runs.read_state(database, self.vectors).checked()
        stored = None if ranker else runs.find(history, "linker", "live")
        self.ranker = ranker or Ranker(runs.read_state(database, stored).checked() if stored else None)

    def checked(self) -> "Linker":
        """Returns the linker, or raises an error if the graph's vectors are missing or being resized.

        A graph without articles has nothing to train on, so it needs no vectors and is linked by names alone.
        """
        if self.vectors is None and streaming.counts(self.database)["articles"]:
            raise NoVectorError(
                f"Linking needs the articles to be trained on. Run `sensegraph train {linking_model()}`."
            )
        if self._resizing:
            raise ResizingError
        return self

    def scored(
        self,
        documents: Iterable[Document],
        method: str = "ranker",
        exponent: float = EXPONENT,
        alias_table: AliasTable | None = None,
    ) -> Iterator[list[Scored]]:
        """Yields each document's scored mentions, in order. They are detected if it has no spans."""
        alias_table = alias_table or AliasTable(self.database, self.language)
        for batch in batches(documents, CHARACTERS_IN_A_BATCH, lambda each: len(each.text) + 100):
            prepared = self._prepared(alias_table, batch)
            search = method == "ranker" and self.ranker.judges_searched
            # A span that the user gives is surely a mention, so a loose match is worth its time.
            loose = [at for at, each in enumerate(batch) if each.spans is not None]
            generator = CandidateGenerator(alias_table, prepared, self.ranker.labelled_aliases, search, loose)
            by_document = list(map(generator.passages, prepared))
            # The method "prior" needs no word vectors.
            read = [] if method == "prior" else [each for passages in by_document for each in passages]
            vocabulary = self.vocabulary(alias_table, read)
            for passages in by_document:
                yield [
                    Scored(*each)
                    for passage in passages
                    for each in zip(
                        passage.mentions, self._scores(passage, vocabulary, method, exponent), strict=True
                    )
                ]

    def _prepared(self, alias_table: AliasTable, documents: Sequence[Document]) -> list[Document]:
        """Returns the documents truecased, and with their detected mentions if they had no spans."""
        pairs = list(zip(documents, truecase(alias_table, [each.text for each in documents]), strict=True))
        bare = [text for document, text in pairs if document.spans is None]
        found = iter(find_mentions(alias_table, bare, self.ranker.labelled_aliases))
        return [
            document._replace(text=text.text, spans=next(found) if document.spans is None else document.spans)
            for document, text in pairs
        ]

    def vocabulary(self, alias_table: AliasTable, passages: Sequence[Passage]) -> Vocabulary:
        """Reads the vectors of the words in the passages and in their candidates' titles."""
        tokens = self.vectors.metrics.get("tokens", 0) if self.vectors else 0
        if not tokens:
            return Vocabulary({}, 0)
        names = {
            each.profile.entity.label
            for passage in passages
            for mention in passage.mentions
            for each in mention.candidates
        }
        texts = " ".join(names), *(in_sight(each)[1] for each in passages)
        words = {word for text in texts for word in tokenizer.words(text, self.language)}
        # Before version 3 of the tokenizer, a run's words had two code points for İ.
        dotted = (text[start:end] for text in texts if "İ" in text for start, end in tokenizer.spans(text))
        former = {word.lower(): tokenizer.lower(word, self.language) for word in dotted if "İ" in word}
        found = alias_table.words({*words, *former})
        return Vocabulary(
            {former[word]: found[word] for word in sorted(former) if word in found} | dict(found), tokens
        )

    def _scores(self, passage: Passage, vocabulary: Vocabulary, method: str, exponent: float) -> list[Array]:
        if method == "prior" or not any(mention.candidates for mention in passage.mentions):
            return unsupervised.by_prior(passage)
        if method == "ranker":
            matrix = FeatureMatrix(passage, vocabulary)
            return np.split(self.ranker.probabilities(matrix), np.cumsum(matrix.sizes)[:-1])
        window = self.vectors.settings["window"] if self.vectors else 0
        return unsupervised.in_order(passage, vocabulary, window, exponent, method == "s2c")
