"""Scores vectors against evaluation sets."""

from sensegraph.errors import UsageError

TASKS = ("relatedness", "analogy", "triples", "completion", "answers", "linking")
TASKS_OF_OPTION = {
    "--space": ("relatedness",),
    "--known": ("triples",),
    "--no-paths": ("completion", "answers"),
    "--train": ("linking",),
    "--method": ("linking",),
    "--exponent": ("linking",),
}


def check_options(task: str, *given: object) -> None:
    """Refuses an option that the task does not take. `given` has a value for each of `TASKS_OF_OPTION`."""
    for (option, tasks), value in zip(TASKS_OF_OPTION.items(), given, strict=True):
        if value and task not in tasks:
            raise UsageError(
                f"{option} goes only with {' and '.join(f'`evaluate {each}`' for each in tasks)}."
            )
