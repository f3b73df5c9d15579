"""The processes of one job. Every rank calls the same methods in the same order."""

from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, TypeVar

from sensegraph.core.vectors import Array

if TYPE_CHECKING:
    from torch import Tensor

T = TypeVar("T")


class Ranks:
    """This is a process on its own, which has nobody to wait for. `distributed.py` has several."""

    own, count = 0, 1

    @property
    def leads(self) -> bool:
        """Rank 0 holds the lock, keeps the checkpoint and publishes."""
        return self.own == 0

    def gathered(self, value: Any) -> list[Any]:
        """Each rank's value, which JSON must be able to hold."""
        return [value]

    def pooled(self, rows: Iterable[T], make: Callable[[Any], T]) -> Iterable[T]:
        """The rows of all ranks. `make` turns one that came as JSON back into its type."""
        return rows

    def add_up(self, array: Array) -> None:
        """In place."""

    def spread(self, arrays: Iterable[Array]) -> None:
        """Overwrites them with rank 0's."""

    def exchange(self, tables: Mapping[str, "Tensor"]) -> Callable[[], None]:
        """The tables are alike on all ranks now. Each call of the result makes them alike again."""
        return lambda: None

    def rounds(self, steps: int, exchanges: int) -> list[range]:
        """An epoch's steps, cut where the ranks exchange. All have as many rounds, whatever their steps."""
        rounds = exchanges if self.count > 1 else 1
        return [range(steps * each // rounds, steps * (each + 1) // rounds) for each in range(rounds)]


ALONE = Ranks()
