"""Writes the offline importer's input, which is a CSV file for each label and each type of edge."""

import csv
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

DELIMITER = "\x1f"
"""Separates the items of a list in a cell. It is safe because no key holds a control character."""
NODES = {
    "Entity": ":ID(Entity) id title mid name kind factCount:long",
    "Article": ":ID(Article) title text revision:long kind mentionLanguage heldOut:boolean "
    "anchorStarts:long[] anchorEnds:long[] anchorTargets:string[] sources:string[] digest",
    "Redirect": ":ID(Redirect) title target revision:long sources:string[]",
    "Identifier": ":ID(Identifier) value name names:string[] title titles:string[] kind kinds:string[]",
    "Relation": ":ID(Relation) id name",
    "Mention": ":ID(Mention) text count:long senseCount:long",
    "Sense": ":ID(Sense) name",
}
EDGES = {
    "ABOUT": ":START_ID(Article) :END_ID(Entity)",
    "REDIRECTS_TO": ":START_ID(Redirect) :END_ID(Entity)",
    "IDENTIFIES": ":START_ID(Identifier) :END_ID(Entity)",
    "REFERS_TO": ":START_ID(Sense) :END_ID(Entity)",
    "HAS_SENSE": ":START_ID(Mention) :END_ID(Sense) count:long prior:double share "
    "targets:string[] counts:long[]",
    "LINKS_TO": ":START_ID(Entity) :END_ID(Entity) claims:string[]",
    "LINKS_TO_SELF": ":START_ID(Entity) :END_ID(Entity) claims:string[]",
    "FACT": ":START_ID(Entity) :END_ID(Entity) relation name claims:string[]",
}
_ARTICLE = [column.partition(":")[0] for column in NODES["Article"].split()[1:]]


class CsvFiles:
    """The open CSV files. A row's cells follow its header in `NODES` or `EDGES`."""

    def __init__(self, folder: Path, stack: ExitStack) -> None:
        """Opens the files in `folder`. They are complete once `stack` is closed."""
        self._writers = {}
        for name, header in (NODES | EDGES).items():
            file = stack.enter_context((folder / f"{name}.csv").open("w", encoding="utf-8", newline=""))
            file.write(",".join(header.split()) + "\n")
            self._writers[name] = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")

    def row(self, name: str, *cells: Any) -> None:
        self._writers[name].writerow(cells)

    def rows(self, name: str, rows: Iterable[Iterable[Any]]) -> None:
        self._writers[name].writerows(rows)

    def article(self, number: int, properties: Mapping[str, Any]) -> None:
        self.row("Article", number, *(_cell(properties[name]) for name in _ARTICLE))


def _cell(value: Any) -> Any:
    if isinstance(value, bool):
        return str(value).lower()  # The importer takes "True" for false.
    return joined(value) if isinstance(value, list) else value


def joined(items: Iterable[Any]) -> str:
    return DELIMITER.join(map(str, items))


def arguments() -> list[str]:
    """Returns the importer's arguments for these files. It must be run in their folder."""
    return [
        "--id-type=integer",
        "--input-encoding=UTF-8",
        "--multiline-fields=true",
        "--ignore-empty-strings=true",
        "--normalize-types=false",
        f"--array-delimiter=U+{ord(DELIMITER):04X}",
        *(f"--nodes={label}={label}.csv" for label in NODES),
        *(f"--relationships={type}={type}.csv" for type in EDGES),
    ]
