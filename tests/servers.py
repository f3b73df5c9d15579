"""The servers that tests may use, and the guard on clearing one."""

import os
import shutil

import docker
import pytest

import sensegraph
from sensegraph import Credentials
from sensegraph.graph.server import startup

JVM_OPTIONS = (
    # The tests' servers do not live long enough to repay the optimising compiler.
    "-XX:TieredStopAtLevel=1",
    # Without that compiler the default is 48 MB, in which Neo4j's code is evicted and compiled over and over.
    "-XX:ReservedCodeCacheSize=256m",
    # The jars are checked by their hashes.
    "-XX:+UnlockDiagnosticVMOptions",
    "-XX:-BytecodeVerificationRemote",
    # Left to itself the young generation grows to gigabytes, each page of which costs a fault.
    "-Xmn192m",
)
KEEP_PLANS = "dbms.cypher.min_replan_interval=24h\ninternal.cypher.use_parameter_size=false\n"
"""On a small graph, planning a query takes far longer than running it. By default Neo4j plans it again
whenever the graph or a list parameter is of another size, which in the tests is nearly always."""


class ForeignDataError(Exception):
    pass


def given():
    if uri := os.environ.get("SENSEGRAPH_TEST_URI"):
        username = os.environ.get("SENSEGRAPH_TEST_USERNAME", "neo4j")
        return Credentials(uri, None, username, os.environ.get("SENSEGRAPH_TEST_PASSWORD", ""))
    return None


def container(stack):
    try:
        docker.from_env(timeout=5).ping()
    except (docker.errors.DockerException, OSError):
        return None
    from testcontainers.neo4j import Neo4jContainer

    neo4j = Neo4jContainer("neo4j:5.26-community", password=os.urandom(16).hex())
    neo4j.ports = {str(neo4j.port): ("127.0.0.1", None)}
    stack.enter_context(neo4j)
    return Credentials(neo4j.get_connection_url(), None, neo4j.username, neo4j.password)


def managed(home):
    (configuration := home / "shared.conf").write_text(startup.CONFIGURATION.read_text() + KEEP_PLANS)
    with sensegraph.Graph(home) as graph, pytest.MonkeyPatch.context() as patch:
        patch.setattr(startup, "CONFIGURATION", configuration)
        graph.start()
        return graph.credentials()


def claim(graph):
    """Marks an empty database as the tests' own. Only one with that mark is ever cleared."""
    [found] = graph.query("RETURN EXISTS { (:SensegraphTests) } AS ours, EXISTS { () } AS used")
    if found["used"] and not found["ours"]:
        raise ForeignDataError(
            "The test database holds data that the tests did not write. Name an empty one."
        )
    graph.query("MERGE (:SensegraphTests)")


def vector_indexes(graph):
    """The statement that creates each vector index, by its name."""
    rows = graph.query("SHOW VECTOR INDEXES YIELD name, createStatement")
    return {row["name"]: row["createStatement"] for row in rows}


def clear(graph, keep=()):
    """Deletes the data, the cached files, and every vector index whose statement is not in `keep`."""
    claim(graph)
    graph.query("MATCH (n) WHERE NOT n:SensegraphTests DETACH DELETE n")
    for name, statement in vector_indexes(graph).items():
        if statement not in keep:
            graph.query("DROP INDEX $name", name=name)
    shutil.rmtree(graph.home / "cache", ignore_errors=True)
    graph.close()
