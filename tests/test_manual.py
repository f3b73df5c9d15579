"""The manual's examples work, and its links lead somewhere."""

import lzma
import os
import re
import shlex
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from sensegraph.cli import main
from tests import samples

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
NAMES = {"Planet 0": "Mercury (planet)", "Metal 1": "Microsoft", "River 1": "Alan Turing"}
"""The samples' entities, under the names that the examples use."""


def blocks(language, pages=PAGES):
    fenced = re.compile(rf"^```(?:{language})\n(.*?)^```", re.S | re.M)
    return [block for page in pages for block in fenced.findall(page.read_text())]


def renamed(text):
    return re.sub("|".join(NAMES), lambda name: NAMES[name[0]], text)


def shell(script, folder, environment):
    path = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    return subprocess.check_output(["bash", "-ec", script], cwd=folder, env=environment | path, text=True)


def test_every_link_leads_to_a_file_and_a_heading():
    broken = []
    for page in PAGES:
        for file, heading in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / file if file else page
            titles = re.findall(r"^#+ (.*)", target.read_text(), re.M) if heading and target.exists() else []
            anchors = [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]
            if not target.exists() or (heading and heading not in anchors):
                broken.append((page.name, file, heading))
    assert broken == []


def test_every_command_in_the_manual_is_accepted(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "refresh.toml").touch()
    # A command goes on over a line break that is escaped, or is inside quotes.
    script = "".join(blocks("sh|console|cron")).replace("\\\n", "")
    found = re.findall(r"""\bsensegraph ((?:"[^"]*"|'[^']*'|.)*?)(?= \| | &| >|$)""", script, re.M)
    assert len(found) > 20
    for name, *arguments in (shlex.split(each, comments=True) for each in found):
        main.commands[name].make_context(name, arguments)


@pytest.mark.slow
def test_getting_started_runs_as_written(graph, own_server_environment, tmp_path):
    _installing, *steps = blocks("sh", [ROOT / "docs/start.md"])
    printed = shell("".join(steps), tmp_path, own_server_environment)
    assert re.search("Paris.*France.*Italy.*Rome", printed)
    assert "\nLille " in (tmp_path / "cities.txt").read_text()


@pytest.mark.slow
def test_the_tutorial_runs_as_written(graph, own_server_environment, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    steps = "".join(blocks("sh", [ROOT / "docs/tutorial.md"])).replace("8000", str(port))
    printed = shell(
        f"trap 'kill $(jobs -p) 2>/dev/null || true' EXIT\n{steps}", tmp_path, own_server_environment
    )
    expected = [
        r"Ben Sato +p2",
        r"1\.000 +Dev Rao",
        r"storm pump +[\d.]+ +Storm Pump",
        r"Cleo Marsh\W+Dev Rao",
        r"notes/leak\.md\W+notes/valves\.txt",
        r'\[{"id": ?"PMP-200"',
        r"Eve Lund has \d+ values",
        r"9 removed",
    ]
    assert re.search(".*".join(expected), printed, re.S), printed
    assert graph.query("MATCH (n) WHERE n.vector IS NOT NULL RETURN n") == []


@pytest.fixture
def loaded(graph, tmp_path):
    (tmp_path / "articles.jsonl.xz").write_bytes(lzma.compress(renamed(samples.topical_articles()).encode()))
    (tmp_path / "facts.tsv").write_text("wiki:Alan Turing\tborn in\twiki:London\n")
    graph.load("wikipedia", tmp_path / "articles.jsonl.xz")
    graph.load("triples", tmp_path / "facts.tsv")
    return graph


def test_every_cypher_example_gives_rows(loaded):
    loaded.train("mpme", **samples.QUICK)
    loaded.similar()
    assert blocks("cypher") and [each for each in blocks("cypher") if not loaded.query(each)] == []


@pytest.mark.slow
def test_every_python_example_runs(loaded, tmp_path, own_server_environment):
    # An example may take it that there is a trained `graph`.
    script = "import sensegraph\nsensegraph.connect().train('mpme')\n" + "".join(
        f"graph = sensegraph.connect()\n{block}" for block in blocks("python")
    )
    printed = subprocess.check_output(
        [sys.executable, "-c", script], cwd=tmp_path, env=own_server_environment, text=True
    )
    assert re.search("Metal|Planet|River", printed)
