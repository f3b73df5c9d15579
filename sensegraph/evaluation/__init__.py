"""Scores vectors against evaluation sets."""

from sensegraph import linking
from sensegraph.embeddings import registry
from sensegraph.errors import UsageError

TASKS = ("relatedness", "analogy", "triples", "completion", "answers", "linking")
TASKS_OF_OPTION = {
    "--space": ("relatedness",),
    "--known": ("triples",),
    "--no-paths": ("completion", "answers"),
    "--train": ("linking",),
    "--method": ("linking", "triples"),
    "--exponent": ("linking",),
}
METHODS = {"linking": linking.METHODS, "triples": (registry.space("facts").model, registry.fact_model())}
"""The methods of each task that has several. The first is the default."""


def check_method(task: str, method: str | None) -> None:
    if method is not None and task in METHODS and method not in METHODS[task]:
        raise UsageError(f'There is no method "{method}" for {task}. Choose from {", ".join(METHODS[task])}.')


def check_options(task: str, *given: object) -> None:
    """Refuses an option that the task does not take. `given` has a value for each of `TASKS_OF_OPTION`."""
    for (option, tasks), value in zip(TASKS_OF_OPTION.items(), given, strict=True):
        if value and task not in tasks:
            raise UsageError(
                f"{option} goes only with {' and '.join(f'`evaluate {each}`' for each in tasks)}."
            )
