"""Answers `estimate`: what the files hold, what each command takes, and whether it all fits."""

from collections.abc import Mapping

from sensegraph.core import disk_space
from sensegraph.core.memory import machine_memory
from sensegraph.core.settings import CORES
from sensegraph.core.units import size_text
from sensegraph.embeddings.registry import MODELS
from sensegraph.embeddings.settings import VectorSettings
from sensegraph.estimating import room, steps, work
from sensegraph.estimating.contents import Contents
from sensegraph.estimating.files import Files
from sensegraph.results import DiskEstimate, Estimate

EMPTY_STORE = 2_500_000
"""A database that is smaller than this is taken to hold an empty graph."""
SHOWN = (
    *("records", "articles", "redirects", "links", "facts", "names", "titles", "sentences"),
    *("entities", "relations", "mentions", "senses", "tokens", "words"),
)


def estimate(
    files: Files,
    folders: room.Folders,
    models: Mapping[str, VectorSettings],
    importer: bool | None,
    linker: bool,
) -> Estimate:
    """Estimates a load of the files, and then the training of each of the `models` that it gives data to."""
    contents, lean = Contents(files), any(settings.lean for settings in models.values())
    counts, notes = steps.graph_counts(contents), list(contents.notes)
    may_import = folders.store is not None and all(kind != "sentences" for kind, _ in files.by_kind)
    if not folders.store:
        notes.append("Your own server's disk and speed cannot be seen. It is taken to be like this machine.")
    elif disk_space.folder_bytes(folders.store / "databases/neo4j") > EMPTY_STORE:
        may_import &= importer is True
        notes.append(
            "This home holds a graph already, whose data is not counted here. A load into it goes by "
            "transactions, and --importer estimates one into an empty home."
        )
    importing = may_import and (steps.is_imported(contents, True) if importer is None else importer)
    found, vectors = [steps.load(contents, importing, lean)], dict[str, int]()
    left_out = []
    for name, settings in models.items():
        spec = MODELS[name]
        if any(counts[kind] for kind in spec.needs):
            step = steps.training(contents, spec, settings, linker)
            if step.problem and spec.ranks_facts:
                left_out.append(f"`train` will leave out {name}. {step.problem}")
                continue
            found.append(step)
            vectors |= {
                each.name: work.vectors(contents, each, settings) for each in spec.spaces if each.name
            }

    problems = [step.problem for step in found if step.problem]
    problems += [
        f"`{step.command}` needs {size_text(step.memory)} of memory, and there are {size_text(whole)}."
        for step in found
        if not step.problem and step.memory > (whole := machine_memory())
    ]
    disks = room.needs([step.disk for step in found], folders)
    if short := [each for each in disks if each.size > each.free]:
        less = " A lower --dim makes the vectors smaller." if vectors else ""
        needed = ", and ".join(each.problem() for each in short)
        problems.append(f"The work needs {needed}. {room.advice(short, files, lean)}{less}")
    return Estimate(
        counts={name: counts[name] for name in SHOWN if counts.get(name)},
        vectors={name: count for name, count in vectors.items() if count},
        exact=contents.is_exact,
        steps=[step.result() for step in found],
        cores=CORES,
        memory=machine_memory(),
        disks=[
            DiskEstimate(str(disk_space.mount_point(each.folder)), round(each.size), round(each.free))
            for each in disks
        ],
        fits=not problems,
        problems=problems,
        notes=notes + [step.note for step in found if step.note] + left_out,
    )
