import json
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from sensegraph import Graph
from sensegraph.cli import main
from tests import samples


def test_the_whole_loop_prints_json(graph, run, write, own_server_environment):
    def printed(*arguments):
        result = run(*arguments, "--json")
        assert result.exit_code == 0, result.stderr
        return json.loads(result.stdout)

    assert printed("load", "wikipedia", write("a.jsonl", samples.topical_articles())) == {
        "read": 24,
        "added": 24,
        "skipped": 0,
        "bad": 0,
        "left_out": {},
        "merged": 0,
        "warnings": [],
    }
    trained = printed("train", "mpme", "--dim", 16, "--epochs", 2, "--no-later-mentions")
    assert (trained["settings"]["dim"], trained["settings"]["later_mentions"]) == (16, False)
    status = printed("status")
    assert (status["counts"]["articles"], status["runs"]) == (24, [trained])
    assert [list(each) for each in printed("nearest", "Metal 1", "-k", 2)] == [
        ["id", "title", "mid", "name", "score"]
    ] * 2
    assert printed("senses", "river1") == [
        {
            "id": "wiki:River 1",
            "title": "River 1",
            "mid": None,
            "name": "River 1",
            "anchors": 21,
            "prior": 1,
            "note": None,
        }
    ]
    assert "wiki:Metal" in run("nearest", "Metal 1", "-k", 23).stdout

    [link] = printed("link", "A delta: River1.", "--span", 9, 15)
    assert list(link) == ["id", "title", "mid", "name", "start", "end", "text", "score"]
    documents = printed("link", "--file", write("d.txt", "River1 floods.\n\nNothing here.\n"))
    assert [(each["line"], len(each["links"])) for each in documents] == [(1, 1), (3, 0)]

    command = [sys.executable, "-X", "importtime", "-m", "sensegraph", "nearest", "Metal 1"]
    done = subprocess.run(command, env=own_server_environment, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "neo4j" in imported and not imported & {"torch", "numba", "gensim", "scipy"}


def test_query_prints_what_json_has_no_type_for(graph, run):
    cypher = "RETURN $n + 1 AS n, $text AS text, date('2020-01-02') AS day, 0.0 / 0 AS nan"
    result = run("--json", "query", cypher, "-p", "n=1", "-p", "text=a=b")
    assert json.loads(result.stdout) == [{"n": 2, "text": "a=b", "day": "2020-01-02", "nan": None}]


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["nearest", "X"], 1, "The graph is empty"),
        (["load", "triples", "missing.tsv"], 1, "missing.tsv does not exist"),
        (["query", "RETRUN 1"], 1, "Invalid input"),
        (["train"], 1, "to train on"),
        (["stop"], 1, "is yours"),
        (["reset", "--yes"], 1, "is yours"),
        (["backup", "graph.dump"], 1, "is yours"),
        (["train", "--dim", "0"], 2, "dim must be"),
        (["train", "transfer", "--window", "3"], 2, "no setting window"),
        (["train", "mpme", "a.jsonl"], 2, "Only `train linker`"),
        (["train", "linker", "--dim", "3"], 2, "no setting dim"),
        (["link"], 2, "Give either a text"),
        (["link", "ab", "--span", "1", "3"], 2, "no span of the text's 2 characters"),
        (["link", "ab", "--exponent", "2"], 2, "from 0 to 1"),
        (["evaluate", "analogy", "x", "--train", "y"], 2, "only with `evaluate linking`"),
        (["load", "poems", "x"], 2, "poems"),
        (["query", "counts", "-p", "x"], 2, "NAME=VALUE"),
    ],
)
def test_a_failure_is_a_message_and_an_exit_status(graph, run, arguments, status, message):
    result = run(*arguments)
    assert (result.exit_code, result.stdout) == (status, "")
    assert message in result.stderr


def test_a_wrong_password_names_the_variable(graph, run):
    result = run("status", NEO4J_PASSWORD="not the password")
    assert result.exit_code == 1
    assert "NEO4J_PASSWORD" in result.stderr and "not the password" not in result.stderr


def test_a_server_that_is_down_is_named(graph, run, closed_port):
    result = run("status", NEO4J_URI=f"bolt://127.0.0.1:{closed_port}")
    assert result.exit_code == 1
    assert f"does not answer at bolt://127.0.0.1:{closed_port}" in result.stderr


@pytest.mark.parametrize("name", main.commands)
def test_every_command_has_a_python_twin_and_a_place_in_the_manual(name):
    assert callable(getattr(Graph, name))
    manual = "".join(page.read_text() for page in (Path(__file__).parents[2] / "docs").glob("*.md"))
    flags = [option.opts[0] for option in main.commands[name].params if option.opts[0].startswith("-")]
    assert [word for word in (name, *flags) if f"`{word}" not in manual and f"[{word}" not in manual] == []


@pytest.mark.parametrize("name", main.commands)
def test_every_commands_help_ends_in_an_example_that_it_accepts(name):
    example = CliRunner().invoke(main, [name, "--help"]).stdout.splitlines()[-1]
    program, command, *arguments = shlex.split(example)
    assert (program, command) == ("sensegraph", name)
    assert any(main.commands[name].make_context(name, arguments).params.values())


def test_quiet_leaves_out_progress_but_not_warnings_or_the_result(graph, run, write):
    table = write("t.tsv", samples.topical_triples() + "one column\n")
    loaded = run("--quiet", "load", "triples", table, "--skip-bad-lines")
    assert "48" in loaded.stdout and "line 49" in loaded.stderr
    train = "train", "transfer", "--dim", 4, "--epochs", 1
    quiet, usual = run(*train, "-q"), run(*train)
    assert quiet.stdout and not quiet.stderr and usual.stderr


@pytest.mark.parametrize(
    ("typed", "offered"), [("ref", "refresh"), ("load wi", "wikipedia"), ("export f --space r", "relations")]
)
def test_a_shell_is_offered_completions(typed, offered):
    asked = {
        "_SENSEGRAPH_COMPLETE": "bash_complete",
        "COMP_WORDS": f"sensegraph {typed}",
        "COMP_CWORD": str(len(typed.split())),
    }
    assert CliRunner().invoke(main, prog_name="sensegraph", env=asked).stdout == f"plain,{offered}\n"
