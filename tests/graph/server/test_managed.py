import hashlib
import json
import os
import socket
import subprocess
import sys
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from urllib.request import urlopen

import psutil
import pytest
from click.testing import CliRunner

import sensegraph
from sensegraph import ServerError
from sensegraph.cli import main
from sensegraph.graph.server.jars import fetch_jars
from sensegraph.graph.server.java import find_java


def servers_in(home):
    return [
        p
        for p in psutil.process_iter(["cmdline"])
        if f"--home-dir={home / 'neo4j'}" in (p.info["cmdline"] or ())
    ]


@pytest.mark.slow
def test_the_life_of_a_server(managed):
    """One test, since each start takes seconds."""
    folder = managed.home / "neo4j"
    folder.mkdir(parents=True)
    (folder / "server.pid").write_text(str(os.getpid()))  # Stale, and now another program's.
    assert not managed.stop().running
    (folder / "server.pid").write_text(str(os.getpid()))

    command = [sys.executable, "-m", "sensegraph", "start", "--json", "--home", managed.home]
    starts = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(2)]
    first, second = (json.loads(start.communicate()[0]) for start in starts)
    assert first == second and first["running"]
    [process] = servers_in(managed.home)
    listening = [each.laddr.ip for each in process.net_connections() if each.status == psutil.CONN_LISTEN]
    assert [address.removeprefix("::ffff:") for address in listening] == ["127.0.0.1"] * 2
    with urlopen(first["browser"]) as page:
        assert b"Neo4j Browser" in page.read()
    login = managed.credentials()
    assert (folder / "server.json").stat().st_mode & 0o777 == 0o600
    assert login.password not in " ".join(process.cmdline())

    managed.query("CREATE (:Kept)")
    process.kill()
    process.wait()
    assert managed.query("RETURN 1 AS one") == [{"one": 1}]
    assert managed.start().bolt == first["bolt"]
    assert managed.credentials() == login

    reset = partial(CliRunner().invoke, main, ["reset", "--home", str(managed.home)])
    assert reset(input="n\n").exit_code == 1
    assert managed.query("MATCH (n:Kept) RETURN count(n) AS n") == [{"n": 1}]
    assert reset(input="y\n").exit_code == 0
    assert not servers_in(managed.home) and not (folder / "data").exists()
    assert managed.credentials() == login


def test_status_starts_nothing(managed):
    assert managed.status() == sensegraph.Status(False, None, None)
    assert not managed.home.exists()


def test_a_taken_port_is_named(managed):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(ServerError, match=f"Port {port} is taken .* --http-port"):
            managed.start(http_port=port)


@pytest.mark.parametrize(
    ("says", "message"),
    [
        (None, "there is none in JAVA_HOME"),
        ('java version "1.8.0_402"', "is Java 8"),
        ('openjdk version "11.0.2"', "is Java 11"),
        ("Bad CPU type", "does not run"),
    ],
)
def test_a_missing_or_wrong_java_says_what_to_install(managed, tmp_path, monkeypatch, says, message):
    monkeypatch.setenv("JAVA_HOME", str(tmp_path))
    if says:
        (tmp_path / "bin").mkdir()
        (tmp_path / "bin/java").write_text(f"#!/bin/sh\necho '{says}' >&2\n")
        (tmp_path / "bin/java").chmod(0o755)
    with pytest.raises(ServerError, match=f"{message}.*Install Java 17"):
        managed.start()


@pytest.mark.parametrize(
    ("version", "warned"), [("17.0.15", False), ("21", False), ("19", True), ("25.0.1", True)]
)
def test_a_java_that_neo4j_does_not_support_gets_one_warning(tmp_path, monkeypatch, caplog, version, warned):
    monkeypatch.setenv("JAVA_HOME", str(tmp_path))
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/java").write_text(f"#!/bin/sh\necho 'openjdk version \"{version}\"' >&2\n")
    (tmp_path / "bin/java").chmod(0o755)
    assert find_java() == find_java() == str(tmp_path / "bin/java")
    assert caplog.text.count("supports only Java 17 and 21") == warned


def test_a_broken_download_is_refused_and_a_damaged_jar_fetched_again(tmp_path, write, monkeypatch):
    lock = write("lock", f"{hashlib.sha256(b'whole').hexdigest()}  a.jar\n")
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as repository:
        threading.Thread(target=repository.serve_forever, daemon=True).start()
        monkeypatch.setenv("SENSEGRAPH_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("SENSEGRAPH_MAVEN_URL", f"http://127.0.0.1:{repository.server_port}")
        write("a.jar", "wh")
        with pytest.raises(ServerError, match="SHA-256 differs"):
            fetch_jars(lock)
        assert not list((tmp_path / "cache").rglob("a.jar*"))
        write("a.jar", "whole")
        [jar] = fetch_jars(lock)
        jar.write_text("damaged")
        assert fetch_jars(lock)[0].read_text() == "whole"
        repository.shutdown()
