import json
import shlex

import pytest
from click.testing import CliRunner

import sensegraph
from sensegraph.cli import main


@pytest.mark.slow
def test_the_demo_runs_the_loop_in_its_own_home(graph, new_home, own_server_environment):
    home = new_home()

    def run(*flags):
        result = CliRunner().invoke(main, ["demo", "--home", str(home), *flags], env=own_server_environment)
        assert result.exit_code == 0, result.output
        return result.stdout

    with sensegraph.connect(home / "demo") as sample:
        try:
            shown = json.loads(run("--json"))
            assert sample.query(shown["query"]) == shown["nearest"]
            linked = sample.query(
                "MATCH (:Entity {title: 'Aristotle'})-[:LINKS_TO]-(other) RETURN other.id AS id"
            )
            assert len({row["id"] for row in linked} & {entity["id"] for entity in shown["nearest"]}) >= 5
            assert len(shown["senses"]) > 1
            assert shown["completions"][0]["path"]["relations"] == ["/infobox/birth_place"]
            runs = sample.status().runs
            assert {run.model for run in runs} == {"mpme", "transfer"}

            again = run()
            assert shown["browser"] in again and f"--home {shlex.quote(str(home / 'demo'))} stop" in again
            assert "Ayn Rand -[birth place]-> " in again
            assert sample.status().runs == runs
        finally:
            sample.stop()
    assert not any(graph.status().counts.values())
    assert [path.name for path in home.iterdir()] == ["demo"]
