"""Finds the nearest vectors for many queries at once, by comparing each with every row of a table."""

from collections.abc import Iterator, Sequence

import numpy as np

from sensegraph.core.disk_array import row_slices
from sensegraph.core.packed_keys import PackedKeys
from sensegraph.core.progress import progress
from sensegraph.core.spaces import Space
from sensegraph.core.vectors import SCORES_AT_ONCE, Array
from sensegraph.graph import nearest
from sensegraph.graph.filters import Filter
from sensegraph.similarity.spaces import TrainedSpaces, comparable, scores

Ranking = list[tuple[str, float]]
"""Ids with their scores, the best first."""

GROUP = 16
"""How many scores share a maximum in `_top`."""
# These are rough, and were measured with 200 dimensions on two cores. Only their ratios matter.
SECONDS_TO_READ_A_ROW, SECONDS_TO_COMPARE = 7e-5, 6e-9
SECONDS_TO_SEARCH, SECONDS_TO_SCAN_A_ROW = 1e-2, 2e-6


def is_quicker(queries: int, rows: int, has_index: bool) -> bool:
    """Says whether reading a whole table and comparing all of it beats asking the server for each query."""
    on_the_server = SECONDS_TO_SEARCH + (0 if has_index else rows * SECONDS_TO_SCAN_A_ROW)
    return rows * (SECONDS_TO_READ_A_ROW + queries * SECONDS_TO_COMPARE) < queries * on_the_server


class Table:
    """A copy of the vectors of a space that pass a filter. A large one is kept on disk."""

    def __init__(
        self, spaces: TrainedSpaces, space: Space, wanted: Filter, among: list[str] | None = None
    ) -> None:
        """Given `among`, only the entities with those ids are read."""
        expected = spaces.size(space) if among is None else len(among)
        storage, self._space = spaces.cache.storage(4 * spaces.dim(space) * expected), space
        names: list[PackedKeys] = []

        def parts() -> Iterator[Array]:
            yield np.empty((0, spaces.dim(space)), np.float32)  # Nothing may pass the filter.
            with progress("read vectors", expected) as advance:
                for chunk in nearest.matching(spaces.database, space, wanted, among):
                    names.append(PackedKeys.of(chunk.keys))
                    yield comparable(spaces.checked(chunk, space).values, space)
                    advance(len(chunk.keys))

        self.values = storage.joined(parts())
        self.keys = PackedKeys.of((key for part in names for key in part), storage)

    def search(self, queries: Array, k: int, without: Sequence[Sequence[str]]) -> Iterator[Ranking]:
        """Yields the `k` nearest rows for each query, leaving out that query's ids in `without`."""
        most = k + max(map(len, without), default=0)
        parts = list(row_slices(self.values))
        step = max(SCORES_AT_ONCE // (parts[0].stop + most), 1)
        for start in range(0, len(queries), step):
            rows, best = self._best(comparable(queries[start : start + step], self._space), parts, most)
            ids = iter(self.keys.take(rows.ravel()))
            for own, left_out in zip(best.tolist(), without[start : start + step], strict=True):
                found = [(id, score) for score, id in zip(own, ids, strict=False) if id not in left_out]
                yield sorted(found, key=lambda pair: (-pair[1], pair[0]))[:k]

    def _best(self, queries: Array, parts: list[slice], k: int) -> tuple[Array, Array]:
        """Returns each query's `k` best rows and their scores, in no order."""
        rows, best = np.empty((len(queries), 0), np.int64), np.empty((len(queries), 0), np.float32)
        for part in parts:
            places, found = _top(scores(queries, self.values[part], self._space), k)
            kept, best = _top(np.hstack([best, found]), k)
            rows = np.take_along_axis(np.hstack([rows, places + part.start]), kept, axis=1)
        return rows, best


def _top(values: Array, k: int) -> tuple[Array, Array]:
    """Returns the columns of each row's `k` highest values, and those values."""
    if values.shape[1] <= k:
        return np.broadcast_to(np.arange(values.shape[1]), values.shape), values
    groups = values.shape[1] // GROUP
    if groups < 4 * k:
        columns = np.argpartition(values, -k, axis=1)[:, -k:]
        return columns, np.take_along_axis(values, columns, axis=1)
    # The highest values lie in the groups that have the highest maxima, and a maximum is quick to find.
    best, _ = _top(values[:, : groups * GROUP].reshape(len(values), GROUP, groups).max(axis=1), k)
    members = (best[:, :, None] + groups * np.arange(GROUP)).reshape(len(values), -1)
    rest = np.arange(groups * GROUP, values.shape[1])
    columns = np.hstack([members, np.broadcast_to(rest, (len(values), len(rest)))])
    kept, highest = _top(np.take_along_axis(values, columns, axis=1), k)
    return np.take_along_axis(columns, kept, axis=1), highest
