"""The processes of one job. Every rank calls the same methods in the same order."""

from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, TypeVar

from sensegraph.core.vectors import Array

if TYPE_CHECKING:
    from torch import Tensor

T = TypeVar("T")


class ProcessGroup:
    """This is a process on its own, which has nobody to wait for. `distributed.py` has several."""

    rank, world_size = 0, 1

    @property
    def is_main(self) -> bool:
        """Rank 0 holds the lock, keeps the checkpoint and publishes."""
        return self.rank == 0

    def all_gather(self, value: Any) -> list[Any]:
        """Each rank's value, which JSON must be able to hold."""
        return [value]

    def all_gather_rows(self, rows: Iterable[T], make: Callable[[Any], T]) -> Iterable[T]:
        """The rows of all ranks. `make` turns one that came as JSON back into its type."""
        return rows

    def all_reduce(self, array: Array) -> None:
        """In place."""

    def broadcast(self, arrays: Iterable[Array]) -> None:
        """Overwrites them with rank 0's."""

    def exchange(self, tables: Mapping[str, "Tensor"]) -> Callable[[], None]:
        """The tables are alike on all ranks now. Each call of the result makes them alike again."""
        return lambda: None

    def rounds(self, steps: int, exchanges: int) -> list[range]:
        """An epoch's steps, cut where the ranks exchange. All have as many rounds, whatever their steps."""
        rounds = exchanges if self.world_size > 1 else 1
        return [range(steps * each // rounds, steps * (each + 1) // rounds) for each in range(rounds)]


SINGLE_PROCESS = ProcessGroup()
