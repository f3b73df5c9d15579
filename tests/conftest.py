"""Tests share one real Neo4j, and clear it. So they never look at NEO4J_URI."""

import os
import socket
from contextlib import ExitStack
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

import sensegraph
from sensegraph.cli import main
from tests import servers

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def environment(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("NEO4J_")]:
            patch.delenv(name)
        patch.setenv("SENSEGRAPH_HOME", str(tmp_path_factory.mktemp("default-home")))
        # The tests' servers do not live long enough to repay the JVM's optimising compiler.
        patch.setenv(
            "JAVA_TOOL_OPTIONS", f"{os.environ.get('JAVA_TOOL_OPTIONS', '')} -XX:TieredStopAtLevel=1"
        )
        yield


@pytest.fixture(scope="session")
def server(environment, tmp_path_factory):
    """SENSEGRAPH_TEST_URI, or else a container where a Docker engine answers, or else a managed server."""
    with ExitStack() as stack:
        login = (
            servers.given()
            or servers.container(stack)
            or servers.managed(stack, tmp_path_factory.mktemp("neo4j"))
        )
        graph = stack.enter_context(sensegraph.Graph(tmp_path_factory.mktemp("home"), login))
        try:
            servers.claim(graph)
        except servers.ForeignDataError as error:
            pytest.exit(str(error), returncode=1)
        yield graph
        servers.clear(graph)


@pytest.fixture
def graph(server):
    """An empty graph."""
    servers.clear(server)
    return server


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def data():
    folder = Path(os.environ.get("SENSEGRAPH_TEST_DATA", Path(__file__).parents[2] / "shared/data"))
    if not folder.is_dir():
        pytest.skip("the public data sets are not here; SENSEGRAPH_TEST_DATA names their folder")
    return folder


@pytest.fixture
def own_server_environment(server):
    """For a process that is to take the tests' server for the user's own."""
    login = server.credentials()
    return os.environ | {
        "NEO4J_URI": login.bolt,
        "NEO4J_USERNAME": login.username,
        "NEO4J_PASSWORD": login.password,
    }


@pytest.fixture
def run(graph, own_server_environment):
    def run(*arguments, **environment):
        return CliRunner().invoke(
            main, list(map(str, arguments)), env=own_server_environment | environment, catch_exceptions=False
        )

    return run


@pytest.fixture
def closed_port():
    """A port that is ours, on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]
