"""Unpacks Browser's files from its jar, and adds our script, style and guide to them.

All of them must be unpacked, because the server takes them from one place on its class path.
"""

import re
import zipfile
from pathlib import Path

from sensegraph import cypher
from sensegraph.core.output_files import replacing
from sensegraph.graph.browser import guide

JAR = "neo4j-browser-"
WRAPPED_CELLS = b"<style>.relatable__table td * { white-space: pre-wrap !important }</style>"
"""CSS that wraps long cells. Without it, a sentence would run off the side of Browser's table."""
SCRIPT = "setup.js"
SCRIPT_TAG = f'<script src="sensegraph/{SCRIPT}"></script>'.encode()
EXPANSION = re.compile(rb"MATCH \(a\) WHERE id\(a\) = \$\{e\}[^`]*LIMIT \$\{n\}")
"""Finds, in Browser's code, the query that a double click runs."""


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
        done.touch()
    adapt(home)
    if not (our_folder(home) / guide.DEFAULT_PAGE).exists():
        guide.write(our_folder(home), guide.Examples(), guide.Layout())


def adapt(home: Path) -> None:
    """Adds our script and CSS to Browser's page, and our query for a double click to its code, once."""
    our_folder(home).mkdir(parents=True, exist_ok=True)
    _update(our_folder(home) / SCRIPT, (cypher.FOLDER / "browser" / SCRIPT).read_bytes())
    for page in our_folder(home).parent.glob("index.html"):
        content = page.read_bytes()
        for addition, end in ((WRAPPED_CELLS, b"</head>"), (SCRIPT_TAG, b"</body>")):
            content = content if addition in content else content.replace(end, addition + end)
        _update(page, content)
    blanks = {"node": "${e}", "drawn": '${t.join(",")}', "most": "${n}"}
    expansion = cypher.OPENING_COMMENTS.sub("", cypher.text("browser/expansion")).strip() % blanks
    for code in our_folder(home).parent.glob("app-*.js"):
        _update(code, EXPANSION.sub(lambda _: expansion.encode(), code.read_bytes()))


def _update(path: Path, content: bytes) -> None:
    if not path.exists() or path.read_bytes() != content:
        with replacing(path) as (file,):
            file.write(content)
