"""Browser's files, with ours among them. A `browser` folder on the class path hides all of the jar's."""

import zipfile
from pathlib import Path

from sensegraph.graph.browser import guide

JAR = "neo4j-browser-"
WRAPPED_CELLS = b"<style>.relatable__table td * { white-space: pre-wrap !important }</style>"
"""Browser would run a sentence off the side of its table."""


def class_folder(home: Path) -> Path:
    return home / "classes"


def our_folder(home: Path) -> Path:
    return class_folder(home) / "browser" / "sensegraph"


def unpack(home: Path, jars: list[Path]) -> None:
    [jar] = [each for each in jars if each.name.startswith(JAR)]
    done = class_folder(home) / f"{jar.name}.unpacked"
    if not done.exists():
        with zipfile.ZipFile(jar) as archive:
            archive.extractall(
                class_folder(home), [name for name in archive.namelist() if name.startswith("browser/")]
            )
        page = class_folder(home) / "browser" / "index.html"
        page.write_bytes(page.read_bytes().replace(b"</head>", WRAPPED_CELLS + b"</head>"))
        done.touch()
    guide.write(our_folder(home), guide.Examples())
