"""Evaluates LightGBM's trees in NumPy, since importing LightGBM takes longer than linking a text.

The method is QuickScorer's (Lucchese et al. 2015). A row is put to every split. Each split that sends it
right rules out the leaves to its left, and the row ends in the leftmost leaf that remains.
"""

import numpy as np

from sensegraph.core.vectors import Array

ROWS_AT_ONCE = 256
"""Few enough that their comparisons stay in the processor's cache."""
_DEFAULT_LEFT, _MISSING_IS_NAN = 2, 8
"""Bits of a split's `decision_type`. Without the second, a NaN counts as zero."""
_LARGEST = np.finfo(np.float32).max


class Trees:
    """The trees of `Booster.model_to_string`, with numerical splits and at most 64 leaves each."""

    def __init__(self, model: str) -> None:
        blocks = model.partition("end of trees")[0].split("\nTree=")[1:]
        trees = [dict(line.split("=") for line in block.splitlines() if "=" in line) for block in blocks]
        leaves = max((int(tree["num_leaves"]) for tree in trees), default=1)
        is_leaf = np.arange(leaves) < np.array([int(tree["num_leaves"]) for tree in trees])[:, None]

        def table(field: str, present: Array = is_leaf[:, 1:]) -> Array:
            """Returns a field as [tree, split or leaf], padded with zeros."""
            values = np.zeros(present.shape)
            values[present] = np.array(" ".join(tree[field] for tree in trees).split(), np.float64)
            return values

        thresholds, kinds = (
            table("threshold").T.clip(-_LARGEST, _LARGEST),
            table("decision_type").T.astype(int),
        )
        nan_goes_left = np.where(kinds & _MISSING_IS_NAN, kinds & _DEFAULT_LEFT, thresholds >= 0) > 0
        self._columns = 2 * table("split_feature").T.astype(int) + nan_goes_left
        # Rounded down, a threshold divides single-precision values as it did in double precision.
        rounded = thresholds.astype(np.float32)
        self._thresholds = np.nextafter(rounded, np.where(rounded > thresholds, -_LARGEST, rounded))[
            ..., None
        ]

        children = np.stack([table("left_child"), table("right_child")], axis=2).astype(int).tolist()
        masks = np.zeros((len(trees), leaves - 1), np.min_scalar_type(2**leaves - 1))
        self._values = table("leaf_value", is_leaf)
        for tree in np.flatnonzero(is_leaf[:, 1:].any(axis=1)):
            order: list[int] = []
            _walk(0, children[tree], order, masks[tree])
            self._values[tree, : len(order)] = self._values[tree, order]
        self._masks = masks.T[..., None].copy()

    def predict(self, table: Array) -> Array:
        """Returns the sum of the trees' values for each row of a float32 table, as `raw_score=True` does."""
        scores = np.empty(len(table))
        firsts = np.arange(len(self._values))[:, None] * self._values.shape[1]
        for start in range(0, len(table), ROWS_AT_ONCE):
            rows = table[start : start + ROWS_AT_ONCE].T.clip(-_LARGEST, _LARGEST)
            rows[np.abs(rows) <= 1e-35] = 0  # LightGBM takes these for zero.
            # Each column comes twice: with NaN as the highest value, and as the lowest.
            columns = np.stack([np.fmin(rows, np.inf), np.fmax(rows, -np.inf)], axis=1).reshape(
                -1, rows.shape[1]
            )
            ruled_out: Array = np.zeros((len(self._values), rows.shape[1]), self._masks.dtype)
            for column, threshold, mask in zip(self._columns, self._thresholds, self._masks, strict=True):
                ruled_out |= (columns[column] > threshold) * mask
            leftmost = np.bitwise_count(ruled_out & ~(ruled_out + 1))
            scores[start : start + ROWS_AT_ONCE] = self._values.take(firsts + leftmost).sum(axis=0)
        return scores


def _walk(node: int, children: list[list[int]], order: list[int], masks: Array) -> None:
    """Lists a subtree's leaves from left to right, and gives each split a bit for each leaf to its left."""
    if node < 0:
        order.append(~node)
        return
    first, (left, right) = len(order), children[node]
    _walk(left, children, order, masks)
    masks[node] = 2 ** len(order) - 2**first
    _walk(right, children, order, masks)
