"""What befalls a managed server: a full disk, a kill, and a home that is moved."""

import json
import resource
import shutil
import subprocess
import sys
import threading
import time

import neo4j
import pytest

import sensegraph
from sensegraph import QueryError, ServerError
from sensegraph.core.ports import is_listening
from sensegraph.graph import publishing
from sensegraph.graph.server import startup
from sensegraph.graph.server.dumps import flaw_of
from sensegraph.graph.server.managed import ManagedServer
from sensegraph.ingest import load
from tests import samples
from tests.watching import assert_settled

pytestmark = pytest.mark.slow
MANY_NODES = "UNWIND range(1, $count) AS n CREATE (:Mine {text: randomUUID() + randomUUID()})"


def command(graph, *arguments):
    return [sys.executable, "-m", "sensegraph", *map(str, arguments), "--home", str(graph.home)]


def with_file_limit(size, arguments):
    """Runs a command, and whatever it starts, as if the disk were full once a file has this size."""
    return subprocess.run(
        arguments,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size)),
    )


def killed_at(arguments, words, times=1):
    with subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True) as process:
        for _ in range(times):
            next(line for line in process.stderr if words in line)
        time.sleep(0.3)
        process.kill()


def mine(graph):
    return graph.query("MATCH (n:Mine) RETURN count(n) AS n")[0]["n"]


def test_a_backup_that_fails_or_is_killed_keeps_the_old_one(managed, write, tmp_path):
    managed.load("triples", write("facts", "a\tr\tb\n"))
    (folder := tmp_path / "backups").mkdir()
    managed.backup(dump := folder / "graph.dump")
    good = dump.read_bytes()
    managed.query(MANY_NODES, count=30_000)
    backup = command(managed, "backup", dump, "--overwrite")

    failed = with_file_limit(200_000, backup)
    assert failed.returncode == 1 and f"{dump} cannot be written: File too large" in failed.stderr
    assert list(folder.iterdir()) == [dump] and dump.read_bytes() == good
    assert mine(managed) == 30_000

    killed_at(backup, "Writing")
    assert dump.read_bytes() == good
    assert list(folder.iterdir()) == [dump] or sys.platform != "linux"
    assert mine(managed) == 30_000

    middle = len(good) // 2
    damaged = good[:-1], good[:middle], good[:middle] + b"\0\0\0" + good[middle + 3 :], b"", b"DZV1"
    for content in (good, *damaged):
        with write("checked.dump", content).open("rb") as file:
            assert (flaw_of(file) is None) == (content is good)


def test_the_next_command_recovers_from_a_failed_write(managed, write, caplog):
    managed.load("triples", write("facts", "a\tr\tb\n"))
    managed.stop()
    assert with_file_limit(4_000_000, command(managed, "start")).returncode == 0
    with pytest.raises(QueryError, match="Is its disk full"):
        managed.query(MANY_NODES, count=100_000)

    still_full = with_file_limit(1000, command(managed, "status", "--json"))
    assert still_full.returncode == 0 and "File too large" in json.loads(still_full.stdout)["problem"]
    assert managed.load("triples", write("more", "b\tr\tc\n")).added == 1
    assert managed.status().counts["facts"] == 2 and mine(managed) == 0


def test_a_damaged_transaction_log_is_cut_only_when_asked(managed, write, monkeypatch):
    managed.load("triples", write("facts", "a\tr\tb\n"))
    managed.query(MANY_NODES, count=10)
    (server := ManagedServer(managed.home)._process()).kill()
    server.wait(30)
    logs = (managed.home / "neo4j/data/transactions/neo4j").glob("neostore.transaction.db.*")
    with max(logs, key=lambda path: int(path.suffix[1:])).open("ab") as log:
        log.write(bytes(range(1, 200)))
    problem = managed.start().problem
    assert "a transaction log is damaged" in problem and "SENSEGRAPH_CUT_LOG=1" in problem
    managed.stop()
    monkeypatch.setenv("SENSEGRAPH_CUT_LOG", "1")
    assert managed.start().counts["facts"] == 1 and mine(managed) == 10
    assert not startup.met_damaged_log(managed.home / "neo4j")


def test_a_killed_restore_serves_nothing_and_its_undoing_is_reported(managed, write, tmp_path, caplog):
    managed.load("triples", write("facts", "a\tr\tb\n"))
    managed.backup(dump := tmp_path / "graph.dump")
    managed.query(MANY_NODES, count=3)
    login, trial = managed.credentials(), ManagedServer(ManagedServer(managed.home).trial_home)

    killed_at(command(managed, "restore", dump, "--yes"), "Starting Neo4j")
    while not is_listening(trial.address().http):
        assert trial.is_running()
        time.sleep(0.1)
    with neo4j.GraphDatabase.driver(login.bolt) as driver, pytest.raises(neo4j.exceptions.ServiceUnavailable):
        driver.verify_connectivity()
    orphan = trial.address().http
    assert not managed.status().running and "It is undone" in caplog.text
    assert not is_listening(orphan) and not trial.folder.exists()
    assert mine(managed) == 3

    # Once the real server is starting, the restore is decided, and what is written then stays.
    caplog.clear()
    killed_at(command(managed, "restore", dump, "--yes"), "Starting Neo4j", times=2)
    managed.query(MANY_NODES, count=1)
    assert managed.status().running and mine(managed) == 1 and "undone" not in caplog.text


def test_a_load_does_not_go_on_into_a_graph_that_was_reset(managed, monkeypatch):
    def rows():
        yield "a", "r", "b"
        with sensegraph.connect(managed.home) as other:
            while not other.status().counts["facts"]:
                time.sleep(0.05)
            other.reset()
            other.start()
        yield "c", "r", "d"

    monkeypatch.setattr(load, "BATCH_WEIGHT", 1)
    managed.start()
    with pytest.raises(ServerError, match="restored or reset"):
        managed.load("triples", rows(), importer=False)
    assert managed.status().counts["facts"] == 0


def test_a_moved_home_finds_its_server_and_a_copy_does_not(managed, write):
    managed.load("wikipedia", write("articles", samples.topical_articles()))
    counts, server = managed.status().counts, ManagedServer(managed.home)._process()
    with sensegraph.connect(shutil.copytree(managed.home, managed.home.with_name("copy"))) as copy:
        assert not copy.stop().running and managed.status().running

    with sensegraph.connect(managed.home.rename(managed.home.with_name("moved"))) as moved:
        try:
            assert not managed.status().running and not managed.stop().running
            assert moved.status().counts == counts and not server.is_running()
            assert moved.load("triples", write("facts", "a\tr\tb\n")).added == 1
            port = ManagedServer(moved.home).address().bolt
        finally:
            shutil.move(moved.home, managed.home.with_name("again"))
    with sensegraph.connect(managed.home.with_name("again")) as again:
        assert not again.stop().running and not is_listening(port)
        try:
            assert again.start().counts["facts"] == 1 and again.query("search", text="planet")
        finally:
            again.stop()
    assert not managed.home.exists() and not moved.home.exists()


def test_a_job_outlives_a_kill_and_a_restart_of_the_server(managed, tmp_path, monkeypatch):
    samples.load_topics(managed, tmp_path)
    server, write_batches = ManagedServer(managed.home), publishing._batches

    def restart():
        server.stop()
        threading.Timer(1, server.start).start()

    mishaps = [lambda: server._process().kill(), restart]

    def unlucky(*arguments):
        for batch in write_batches(*arguments):
            yield batch
            if mishaps:
                mishaps.pop()()

    monkeypatch.setattr(publishing, "_batches", unlucky)
    assert [run.status for run in managed.train(dim=8, epochs=2)] == ["live"] * 3 and not mishaps
    assert_settled(managed)
