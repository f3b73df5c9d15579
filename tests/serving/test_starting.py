"""The server starts where it may, says why it cannot, and stops when it is told to."""

import json
import signal
import subprocess
import sys

import httpx2
import pytest

import sensegraph
from sensegraph.core.ports import is_listening
from sensegraph.serving import access
from tests.imports import imported

TOKEN = "sixteen-letters!"


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "0", "192.0.2.1"])
def test_an_address_beyond_loopback_needs_a_token(host):
    # This only reads the address. It opens no socket.
    with pytest.raises(sensegraph.UsageError, match=r"needs a token.*SENSEGRAPH_TOKEN"):
        access.allowed_address(host, 8000, has_token=False)
    assert access.allowed_address(host, 8000, has_token=True)[1][1] == 8000


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "::1"])
def test_loopback_needs_no_token(host):
    assert access.allowed_address(host, 8000, has_token=False)[1][0] in ("127.0.0.1", "::1")


def test_a_files_token_comes_before_the_environments(trained, serve, write, monkeypatch):
    def statuses(client):
        sent = ({"Authorization": f"Bearer {TOKEN}{end}"} for end in ("", "file"))
        return [client.get("health", headers=each).status_code for each in sent]

    monkeypatch.setenv("SENSEGRAPH_TOKEN", TOKEN)
    assert statuses(serve(trained)) == [200, 401]
    assert statuses(serve(trained, token_file=write("token", f"{TOKEN}file\r\n"))) == [401, 200]


@pytest.mark.parametrize("content", ["", "\n", "short", f"{TOKEN} {TOKEN}", f"{TOKEN}é", "x" * 5000])
def test_a_token_that_is_short_or_cannot_be_sent_is_refused(write, content):
    with pytest.raises(sensegraph.UsageError, match="A token has 16 to"):
        access.read_token(None, write("token", content))


def test_a_missing_token_file_is_named(run, tmp_path):
    result = run("serve", "--port", 0, "--token-file", tmp_path / "absent")
    assert result.exit_code == 1 and "absent" in result.stderr


def test_a_taken_port_is_named(run, shared_client):
    result = run("serve", "--port", port := shared_client.base_url.port)
    assert result.exit_code == 1 and f"Cannot listen on port {port}" in result.stderr


def test_a_database_that_does_not_answer_is_named_at_the_start(run, closed_port):
    result = run("serve", "--port", 0, NEO4J_URI=f"bolt://127.0.0.1:{closed_port}")
    assert result.exit_code == 1 and "does not answer" in result.stderr


def test_a_missing_extra_is_named(run, monkeypatch):
    monkeypatch.setitem(sys.modules, "uvicorn", None)
    result = run("serve", "--port", 0)
    assert result.exit_code == 2 and 'pip install "sensegraph[serve]"' in result.stderr


def test_other_commands_import_none_of_the_extras(trained, own_server_environment, tmp_path):
    modules = imported(own_server_environment, tmp_path, "nearest", "Venus")
    assert modules.isdisjoint({"fastapi", "uvicorn", "pydantic", "spacy", "neo4j_graphrag"})


def test_the_end_of_a_with_statement_frees_the_port(trained):
    with trained.serve(port=0, wait=False) as server:
        assert is_listening(port := httpx2.URL(server.url).port)
    assert not is_listening(port)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_the_command_prints_its_address_and_ends_cleanly_on_a_signal(trained, own_server_environment, number):
    command = [sys.executable, "-m", "sensegraph", "serve", "--port", "0", "--json"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env=own_server_environment, **pipes) as process:
        try:
            printed = json.loads("".join(process.stdout.readline() for _ in range(5)))
            assert printed == {"url": (url := printed["url"]), "docs": f"{url}/docs", "needs_token": False}
            assert url.startswith("http://127.0.0.1:")
            assert httpx2.get(f"{url}/senses?phrase=mercury", trust_env=False, timeout=60).status_code == 200
            process.send_signal(number)
            assert (*process.communicate(timeout=60), process.returncode) == ("", "", 0)
        finally:
            process.kill()


@pytest.mark.slow
def test_a_request_does_not_start_a_managed_server_that_was_stopped(new_home, serve, write):
    with sensegraph.connect(new_home()) as graph:
        try:
            graph.load("triples", write("facts.tsv", "a\tr\tb\n"))
            client = serve(graph)
            assert client.get("paths?a=a&b=b").status_code == 200
            graph.stop()
            stopped = client.get("paths?a=a&b=b")
            assert stopped.status_code == 503 and "sensegraph start" in stopped.json()["message"]
            assert not graph.status().running
            graph.start()
            assert client.get("paths?a=a&b=b").status_code == 200
        finally:
            graph.stop()
