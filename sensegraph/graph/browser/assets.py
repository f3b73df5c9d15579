"""Unpacks Browser's files from its jar, and adds our style sheet and guide to them.

All of them must be unpacked, because the server takes them from one place on its class path.
"""

import zipfile
from pathlib import Path

from sensegraph.graph.browser import guide

JAR = "neo4j-browser-"
WRAPPED_CELLS = b"<style>.relatable__table td * { white-space: pre-wrap !important }</style>"
"""CSS that wraps long cells. Without it, a sentence would run off the side of Browser's table."""


def class_folder(home: Path) -> Path:
    return home / "classes"


def our_folder(home: Path) -> Path:
    """Returns the folder from which the managed server serves the style sheet and the guide."""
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
