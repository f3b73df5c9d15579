"""Formats training runs and their reports as text for a terminal."""

import textwrap
from collections.abc import Mapping
from typing import Any

from sensegraph.cli.tables import pairs, table
from sensegraph.results import Run

WIDTH = 110


def runs(done: Run | list[Run]) -> str:
    """Formats the result of `train` or `refresh`."""
    listed = done if isinstance(done, list) else [done]
    return "\n\n".join(map(_report, listed)) or "Nothing new since the live runs. --force trains anyway."


def history(listed: list[Run]) -> str:
    """Formats the result of `runs`."""
    entries = (
        "\n".join(
            [
                f"{run.id}  {run.status}  {run.report.get('command', 'train')}  {run.created}",
                *(_wrapped(name, getattr(run, name)) for name in ("settings", "metrics")),
            ]
        )
        for run in listed
    )
    return "\n\n".join(entries) or "No runs yet. Start with `sensegraph train`."


def restored(listed: list[Run]) -> str:
    """Formats the result of `rollback`."""
    return "\n".join(f"{run.id} is live again" for run in listed)


def _report(run: Run) -> str:
    if count := run.report.get("restored"):
        return f"{run.id} is still live, and {count:,} of its vectors were put back on reloaded data."
    parts = [pairs({run.status: run.id, **run.metrics})]
    for section in ("data", "vectors", "gate"):
        if rows := run.report.get(section):
            columns = max(rows.values(), key=len)
            parts.append(
                table([{section: name, **dict.fromkeys(columns), **row} for name, row in rows.items()])
            )
    moved = [
        {
            "moved most": each["title"] or each["name"],
            **{key: each[key] for key in ("neighbours_lost", "cosine")},
        }
        for each in run.report.get("moved", ())
    ]
    return "\n\n".join([*parts, table(moved)] if moved else parts)


def _wrapped(name: str, values: Mapping[str, Any]) -> str:
    words = (
        f"{key}={round(value, 6) if isinstance(value, float) else value}" for key, value in values.items()
    )
    return textwrap.fill(" ".join(words), WIDTH, initial_indent=f"  {name:10}", subsequent_indent=" " * 12)
