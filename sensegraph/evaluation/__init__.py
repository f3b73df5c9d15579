"""Scores vectors against evaluation sets."""

from sensegraph.errors import UsageError

TASKS = ("relatedness", "analogy", "triples", "completion", "answers", "linking")
TAKERS = {
    "--space": ("relatedness",),
    "--known": ("triples",),
    "--no-paths": ("completion", "answers"),
    "--train": ("linking",),
    "--method": ("linking",),
    "--exponent": ("linking",),
}


def check_options(task: str, *given: object) -> None:
    """`given` says of each option in turn whether it was."""
    for (option, takers), value in zip(TAKERS.items(), given, strict=True):
        if value and task not in takers:
            raise UsageError(
                f"{option} goes only with {' and '.join(f'`evaluate {each}`' for each in takers)}."
            )
