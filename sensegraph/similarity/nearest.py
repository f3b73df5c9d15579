"""Answers `nearest`: for one name, for several together, for a vector, or for each line of a file."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from sensegraph.core.batching import batches, read_ahead
from sensegraph.core.progress import log, progress
from sensegraph.core.spaces import Space
from sensegraph.core.vectors import Array
from sensegraph.errors import SensegraphError, UsageError
from sensegraph.graph import lookup
from sensegraph.graph.filters import NO_FILTER, Filter
from sensegraph.graph.nearest import VectorIndex
from sensegraph.results import NearestOfLine, Neighbour, Neighbours
from sensegraph.similarity import exact_search, terms
from sensegraph.similarity.exact_search import Ranking, Table
from sensegraph.similarity.spaces import TrainedSpaces, comparable
from sensegraph.similarity.terms import Term

MOST_NAMES = 1000
"""How many names one search may combine."""
TRIED_FIRST = 1000
"""How many more of the nearest entities are tried against a filter, before all that pass it are compared."""
RESULTS_AT_ONCE, LINES_AT_ONCE = 200_000, 2000


class NearestSearch:
    """Searches one space for the `k` nearest entities or words that pass a filter."""

    def __init__(
        self, spaces: TrainedSpaces, space: Space, k: int, wanted: Filter = NO_FILTER, infer: bool = True
    ) -> None:
        if space.label == "Word" and not wanted.is_empty():
            raise UsageError(
                "--having, --linked-with and --label choose among entities, and not among words."
            )
        self._spaces, self._space, self._k, self._filter, self._infer = spaces, space, k, wanted, infer

    def of_names(self, names: Sequence[str], minus: Sequence[str], vector: Array | None = None) -> Neighbours:
        """Returns what is nearest the sum of the names and of the vector, less the names in `minus`."""
        if len(names) + len(minus) > MOST_NAMES:
            raise UsageError(f"At most {MOST_NAMES:,} names can be combined. To ask about each, use --file.")
        found = terms.reported(self._spaces, [*names, *minus], self._space, self._infer)
        added = [term.vector for term in found[: len(names)]]
        added += [] if vector is None else [self._checked(vector)]
        query = self._combined(added, [term.vector for term in found[len(names) :]])
        return Neighbours(
            self._search(query, [term.entity.id for term in found]),
            [term.entity for term in found],
            any(term.inferred for term in found),
            [warning for term in found for warning in term.warnings],
        )

    def query_text(self, name: str) -> str:
        """Returns a query for what is nearest a name. A vector that is not stored is written out in it."""
        [term] = terms.reported(self._spaces, [name], self._space, self._infer)
        if term.inferred or self._space.label == "Word":
            return self._index.query_of_vector(term.vector, self._k, [term.entity.id])
        return self._index.query_of_entity(term.entity.id, self._k)

    def of_lines(self, lines: Sequence[tuple[int, str]], minus: Sequence[str]) -> Iterator[NearestOfLine]:
        """Returns an iterator over the answer, or the error, for each (line number, name)."""
        self._spaces.check(self._space)
        return self._of_lines(lines, terms.reported(self._spaces, minus, self._space, self._infer))

    def rankings(self, queries: Array, without: Sequence[Sequence[str]], total: int) -> Iterator[Ranking]:
        """Yields the nearest ids for each of some queries, out of a `total` that will be asked."""
        size = self._spaces.size(self._space)
        if not self._filter.is_empty() or exact_search.is_quicker(total, size, not self._index.is_scan):
            return self.table.search(queries, self._k, without)
        found = (self._index.search(each, self._k, ids) for each, ids in zip(queries, without, strict=True))
        return ([(each.id, each.score) for each in neighbours] for neighbours in found)

    @cached_property
    def table(self) -> Table:
        """All the vectors that can be a result."""
        return Table(self._spaces, self._space, self._filter)

    @cached_property
    def _index(self) -> VectorIndex:
        return self._spaces.index(self._space)

    def _of_lines(self, lines: Sequence[tuple[int, str]], minus: list[Term]) -> Iterator[NearestOfLine]:
        failed = 0
        looked_up = (
            (batch, terms.look_up(self._spaces, [name for _, name in batch], self._space, self._infer))
            for batch in batches(lines, min(LINES_AT_ONCE, RESULTS_AT_ONCE // self._k))
        )
        with progress("nearest", len(lines), " names") as advance:
            for batch, found in read_ahead(looked_up):
                found = [self._unless_cancelled(each, minus) for each in found]
                answers = iter(self._of_terms([t for t in found if isinstance(t, Term)], minus, len(lines)))
                for (line, name), term in zip(batch, found, strict=True):
                    if isinstance(term, SensegraphError):
                        failed += 1
                        yield NearestOfLine(line, name, None, False, [], [], str(term))
                    else:
                        entity, _, inferred, warnings, _ = term
                        yield NearestOfLine(line, name, entity, inferred, next(answers), warnings, None)
                advance(len(batch))
        if failed:
            log.warning("%s of %s names got no answer. Each has its error.", f"{failed:,}", f"{len(lines):,}")

    def _unless_cancelled(self, term: Term | SensegraphError, minus: list[Term]) -> Term | SensegraphError:
        """Returns an error in place of a name that `minus` leaves nothing of."""
        try:
            if minus and isinstance(term, Term):
                self._combined([term.vector], [each.vector for each in minus])
        except UsageError as error:
            return error
        return term

    def _of_terms(self, found: list[Term], minus: list[Term], total: int) -> list[list[Neighbour]]:
        if not found:
            return []
        queries = np.stack([self._sum([term.vector], [each.vector for each in minus]) for term in found])
        without = [[each.entity.id for each in (term, *minus)] for term in found]
        return self._described(list(self.rankings(queries, without, total)))

    def _search(self, query: Array, without: list[str]) -> list[Neighbour]:
        if self._filter.is_empty():
            return self._index.search(query, self._k, without)
        among = [each.id for each in self._index.search(query, self._k + TRIED_FIRST, without)]
        table = Table(self._spaces, self._space, self._filter, among)
        if len(table.keys) < self._k:
            table = self.table
        return self._described(list(table.search(query[None], self._k, [without])))[0]

    def _described(self, rankings: list[Ranking]) -> list[list[Neighbour]]:
        ids = {id for ranking in rankings for id, _ in ranking}
        is_words = self._space.label == "Word"
        known = (
            {id: terms.word(id) for id in ids} if is_words else lookup.described(self._spaces.database, ids)
        )
        return [[Neighbour(**vars(known[id]), score=s) for id, s in each if id in known] for each in rankings]

    def _checked(self, vector: Array) -> Array:
        self._spaces.check(self._space)
        if len(vector) != (dim := self._spaces.dim(self._space)):
            raise UsageError(
                f"The vector has {len(vector):,} values, and the {self._space.name} space has {dim}."
            )
        return vector

    def _combined(self, added: list[Array], taken: list[Array]) -> Array:
        query = added[0] if len(added) == 1 and not taken else self._sum(added, taken)
        if self._space.metric == "cosine" and not np.linalg.norm(query) > 1e-12:
            raise UsageError("The vector to search for is zero, and so has no direction.")
        return query

    def _sum(self, added: list[Array], taken: list[Array]) -> Array:
        """Returns the mean of several vectors or, for an analogy, b − a + c."""
        signs = np.array([1] * len(added) + [-1] * len(taken), np.float32)
        total: Array = signs @ comparable(np.stack([*added, *taken]), self._space)
        return total / max(len(added) - len(taken), 1)


def as_vector(given: Any) -> Array:
    """Returns the user's vector as float32, or raises UsageError if it is not one."""
    try:
        vector = np.atleast_1d(np.asarray(given, np.float64).squeeze())
    except (TypeError, ValueError) as error:
        raise UsageError(f"A vector is a list of numbers: {error}.") from error
    if vector.ndim > 1 or not (np.abs(vector) < 1e15).all():
        raise UsageError("A vector is one row of finite numbers, each below 1e15.")
    return vector.astype(np.float32)
