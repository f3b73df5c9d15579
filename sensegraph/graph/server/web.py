"""Browser's files, with ours among them. A `browser` folder on the class path hides all of the jar's."""

import zipfile
from pathlib import Path

from sensegraph.graph.browser import guide

JAR = "neo4j-browser-"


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
        done.touch()
    guide.write(our_folder(home), guide.Examples())
