"""The servers that tests may use, and the guard on clearing one."""

import os

import docker

import sensegraph
from sensegraph import Credentials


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


def managed(stack, home):
    graph = sensegraph.Graph(home)
    stack.callback(graph.stop)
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


def clear(graph):
    claim(graph)
    for index in graph.query("SHOW VECTOR INDEXES YIELD name"):
        graph.query("DROP INDEX $name", name=index["name"])
    graph.query("MATCH (n) WHERE NOT n:SensegraphTests DETACH DELETE n")
    graph.close()
