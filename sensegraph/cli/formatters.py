"""Formats the result of each command as text for a terminal."""

import os
import re
import shlex
import sys
from collections.abc import Mapping
from pathlib import Path
from shutil import which

from sensegraph.cli.similarity_formatters import neighbours
from sensegraph.cli.tables import cell, pairs, printable, table
from sensegraph.core.units import count_text, duration_text, size_text
from sensegraph.results import (
    Backup,
    Browsing,
    Completion,
    Credentials,
    Demo,
    Estimate,
    Export,
    Link,
    LinkedDocument,
    LoadReport,
    MiningReport,
    RelationPath,
    RemoveReport,
    ReplaceReport,
    Sense,
    Status,
)

_GROUPED = re.compile(r"(.+)_(cases|mean_rank|hits@\d+|recall@\d+)")


def senses(found: list[Sense]) -> str:
    rows = table([{"anchors": each.anchors, "prior": each.prior, "entity": each.label} for each in found])
    notes = [printable(f"{each.title}: {each.note}") for each in found if each.note]
    return "\n".join([rows, "", *notes]).rstrip()


def links(found: list[Link] | LinkedDocument) -> str:
    if isinstance(found, LinkedDocument):
        return f"{cell(f'line {found.line} {found.title or str()}').rstrip()}\n{links(found.links)}\n"
    rows = [
        {
            "start": each.start,
            "end": each.end,
            "text": each.text,
            "score": each.score,
            "entity": each.label,
        }
        for each in found
    ]
    return table(rows) if rows else "(no links)"


def browsing(ready: Browsing) -> str:
    lines = [f"Browser:  {ready.url}", f"Password: {ready.password}"]
    if ready.commands:
        lines += ["", "Once connected, run each of these there, within the hour:", *ready.commands]
    return "\n".join(lines)


def paths(found: list[RelationPath]) -> str:
    return "\n".join(printable(str(each)) for each in found) or "No path of up to four steps."


def completions(found: list[Completion]) -> str:
    if not found:
        return "No answer is likely enough."
    lines = table([{"score": each.score, "entity": each.label} for each in found]).splitlines()
    if not any(each.path for each in found):
        return "\n".join(lines)
    width = max(map(len, lines))
    reasons = ["path", *(printable(str(each.path)) if each.path else "" for each in found)]
    return "\n".join(
        f"{line:{width}}  {reason}".rstrip() for line, reason in zip(lines, reasons, strict=True)
    )


def metrics(values: Mapping[str, float]) -> str:
    """Formats metrics. Those that come in groups, such as `object_hits@1`, become a table.

    The table's rows are the groups or the metrics, whichever there are more of.
    """
    groups: dict[str, dict[str, float]] = {}
    for name, value in values.items():
        if found := _GROUPED.fullmatch(name):
            groups.setdefault(found[1], {})[found[2]] = value
    if not groups:
        return pairs(values)
    names = max(groups.values(), key=len)
    if len(names) > len(groups):
        rows = [{"": name, **{group: own.get(name) for group, own in groups.items()}} for name in names]
    else:
        rows = [{"": group, **{name: own.get(name) for name in names}} for group, own in groups.items()]
    return f"{table(rows)}\n\n{pairs({'coverage': values['coverage']})}"


def status(state: Status) -> str:
    server = {
        "server": "running" if state.running else "stopped",
        "bolt": state.bolt,
        "browser": state.browser,
    }
    runs = {f"{run.model} {run.status}": run.id for run in state.runs}
    if job := state.job:
        runs["job"] = f"{job.command}, since {job.started}, as process {job.pid} of {job.user} on {job.host}"
    elif any(run.status == "publishing" for run in state.runs):
        runs["job"] = "none: the last was cut off, and `sensegraph refresh` finishes it"
    if state.behind:
        runs["behind"] = (
            f"{' and '.join(state.behind)}: the data has changed, and `sensegraph refresh` catches up"
        )
    problem = {"problem": " ".join(state.problem.split())} if state.problem else {}
    store = {"store": "lean"} if state.lean else {}
    return pairs({**server, **store, **state.counts, **runs, **problem})


def credentials(login: Credentials) -> str:
    return pairs(vars(login))


def load(report: LoadReport) -> str:
    bad = f" ({report.bad:,} bad)" if report.bad else ""
    line = f"{report.read:,} read, {report.added:,} added, {report.skipped:,} skipped{bad}"
    parts = [f"{line}, {report.removed:,} removed" if isinstance(report, ReplaceReport) else line]
    if isinstance(report, MiningReport):
        parts.append(table([{"rule": rule, "dropped": n} for rule, n in report.dropped.items()]))
    if report.left_out:
        parts.append(table([{"left out": n, "what": reason} for reason, n in report.left_out.items()]))
    if report.warnings:
        parts.append("\n".join(printable(f"Warning: {warning}") for warning in report.warnings))
    return "\n\n".join(parts)


def estimate(found: Estimate) -> str:
    def count(number: int) -> str:
        return f"{number:,}" if found.exact else count_text(number)

    counts = found.counts | {f"{space} vectors": number for space, number in found.vectors.items()}
    steps = [
        {
            "command": step.command,
            "time": duration_text(step.seconds),
            "memory": size_text(step.memory),
            "disk added": size_text(step.disk),
            "temporary disk": size_text(step.temporary),
        }
        for step in found.steps
    ]
    seconds = duration_text(sum(step.seconds for step in found.steps))
    machine = {
        "time": f"{seconds} on {found.cores} core{'s' * (found.cores > 1)}",
        "memory": f"{size_text(max(step.memory for step in found.steps))} of {size_text(found.memory)}",
        **{
            printable(f"disk {each.mount}"): f"{size_text(each.needed)} of {size_text(each.free)} free"
            for each in found.disks
        },
        "fits": "yes" if found.fits else "no",
    }
    remarks = "\n".join(map(printable, [*found.problems, *(f"Note: {note}" for note in found.notes)]))
    parts = pairs({name: count(number) for name, number in counts.items()}), table(steps), pairs(machine)
    return "\n\n".join([*parts, remarks]).rstrip()


def removal(report: RemoveReport) -> str:
    more = ["…"] if report.skipped > len(report.missing) else []
    lines = [f"{report.removed:,} removed, {report.skipped:,} not found", *map(cell, report.missing), *more]
    return "\n  ".join(lines)


def export(written: Export) -> str:
    return f"Wrote {written.vectors:,} vectors of {written.dim} dimensions to {' and '.join(written.files)}"


def backup(made: Backup) -> str:
    return f"{made.file}: {made.bytes:,} bytes"


def demo(shown: Demo) -> str:
    program = (
        "sensegraph"
        if which("sensegraph")
        else shlex.quote(str(Path(sys.executable).with_name("sensegraph")))
    )
    own = "unset NEO4J_URI\n  " if os.environ.get("NEO4J_URI") else ""
    sample = f"{program} --home {shlex.quote(shown.home)}"
    return f"""Nearest to {shown.entity}:

{neighbours(shown.nearest)}

Senses of "{shown.phrase}":

{senses(shown.senses)}

Completing "{shown.sentence}":

{completions(shown.completions)}

The nearest entities came from this query, which you can paste into Browser:

{shown.query}
Browser: {shown.browser}

The sample's server is still running. To go on:

  {own}{sample} credentials
  {sample} nearest {shlex.quote(shown.entity)} --space text
  {sample} senses {shlex.quote(shown.phrase)}
  {sample} complete {shlex.quote(shown.sentence)}
  {sample} browse {shlex.quote(shown.phrase)}
  {sample} stop"""
