"""Two real processes."""

import json
import socket
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, contextmanager

import pytest

from sensegraph import UsageError
from sensegraph.graph import publishing, streaming
from sensegraph.graph.vector_diff import difference
from sensegraph.training import coordinator
from tests import samples
from tests.embeddings.distributed.threaded_group import on_ranks
from tests.watching import assert_settled, stored

FLAGS = ["--dim", "24", "--sample", "0", "--json"]
DYING_IN_WRITE_BACK = """
import os, runpy
from sensegraph.graph.database import Statements

rows = Statements.rows
Statements.rows = lambda self, query, /, **given: (
    os._exit(9) if query == "publish/entity_vectors" else rows(self, query, **given)
)
runpy.run_module("sensegraph", run_name="__main__")
"""


@contextmanager
def ranks(environment, graph, *command, of_rank_1=(), script_of_rank_1=None):
    """As torchrun starts them, but each on its own, so that one can be killed."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = str(free.getsockname()[1])
    common = {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": port, "WORLD_SIZE": "2", "LOCAL_WORLD_SIZE": "2"}
    with ExitStack() as stack:
        processes = []
        for rank, own in (("0", ()), ("1", of_rank_1)):
            program = ["-c", script_of_rank_1] if script_of_rank_1 and rank == "1" else ["-m", "sensegraph"]
            process = subprocess.Popen(
                [sys.executable, *program, *command, *own, "--distributed", "--home", graph.home],
                env=environment | common | {"RANK": rank},
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                text=True,
            )
            processes.append(stack.enter_context(process))
            stack.callback(process.kill)
        yield processes


def torchrun(environment, graph, *command):
    launch = [sys.executable, "-m", "torch.distributed.run", "--standalone", "--local-addr", "127.0.0.1"]
    done = subprocess.run(
        [*launch, "--nproc-per-node", "2", "-m", "--", "sensegraph", *command, "--home", graph.home],
        env=environment,
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@pytest.mark.parametrize("stream", [streaming.outlinks, streaming.facts, streaming.sentences])
def test_the_shares_of_a_stream_make_up_the_whole(loaded, write, stream):
    loaded.load("sentences", write("sentences", samples.topical_sentences()))
    database = loaded._database()
    first, second = (list(stream(database, streaming.Share(rank, 2))) for rank in range(2))
    assert first and second and sorted(first + second) == sorted(stream(database))


@pytest.mark.slow
def test_two_ranks_train_and_refresh_what_one_process_does(trained, write, own_server_environment):
    alone, before = {run.model: run.metrics for run in trained.runs()}, stored(trained)
    *shared, by_rank_0 = torchrun(own_server_environment, trained, "train", "--epochs", "30", *FLAGS)
    assert by_rank_0["model"] == "predictor" and trained.predict("Metal 3", known=True)
    for run in shared:
        sizes = {name for name in alone[run["model"]] if not name.endswith(("_loss", "_seconds"))}
        assert sizes and all(run["metrics"][name] == alone[run["model"]][name] for name in sizes)
    assert stored(trained).keys() == before.keys() and len(trained.runs()) == 5
    assert_settled(trained)
    for kind, content in samples.newcomers().items():
        trained.load(kind, write(f"new-{kind}", content))
    assert len(torchrun(own_server_environment, trained, "refresh", "--json")) == 3
    assert_settled(trained)
    for space in ("links", "text", "facts"):
        for name in ("Metal 3", "River 8"):
            assert {each.title.split()[0] for each in trained.nearest(name, 3, space)} == {name.split()[0]}


@pytest.mark.slow
@pytest.mark.parametrize(("model", "epochs", "dead"), [("mpme", "150", 1), ("transfer", "25", 0)])
def test_a_dead_rank_fails_the_job_and_the_next_resumes(
    loaded, own_server_environment, run, model, epochs, dead
):
    command = "train", model, "--epochs", epochs, "--dim", "24"
    with ranks(own_server_environment, loaded, *command) as processes:
        while not list(loaded.home.glob("cache/checkpoints/*.safetensors")):
            assert processes[0].poll() is None, processes[0].stderr.read()
            time.sleep(0.01)
        processes[dead].kill()
        _, said = processes[1 - dead].communicate(timeout=120)
        assert processes[1 - dead].returncode == 1
        assert "Another rank of this job has failed" in said and "Traceback" not in said
        assert "PyTorch reported: " in said
    assert loaded.runs() == [] and loaded.status().job is None
    if dead == 1:
        with ranks(own_server_environment, loaded, *command) as processes:
            (printed, said), (others, _) = (each.communicate(timeout=600) for each in processes)
            assert [each.returncode for each in processes] == [0, 0], said
        assert "Resuming from a checkpoint" in said and printed and not others
    else:  # The checkpoint does not depend on the number of ranks.
        done = run(*command, "--home", loaded.home)
        assert done.exit_code == 0 and "Resuming from a checkpoint" in done.stderr
    assert_settled(loaded)


@pytest.mark.slow
def test_a_rank_whose_cap_is_too_low_stops_the_job_before_it_trains(loaded, own_server_environment):
    with ranks(own_server_environment, loaded, "train", of_rank_1=["--memory", "100M"]) as processes:
        _, said = processes[0].communicate(timeout=120)
    assert "Rank 1: Training mpme needs at least" in said and "the cap is 100M" in said
    assert processes[0].returncode == 1 and loaded.runs() == [] and loaded.status().job is None


def test_the_ranks_write_all_vectors_on_nodes_before_rank_0_publishes(loaded, monkeypatch):
    lacked, publish = [], publishing.publish

    def counting(database, run, tables):
        lacked.extend(len(difference(database, *each).due) for each in tables.items())
        return publish(database, run, tables)

    @contextmanager
    def process_group(_):
        yield own.ranks

    def work(ranks):
        own.ranks = ranks
        return loaded.train("transfer", dim=8, epochs=2, exchanges=2, distributed=True)

    own = threading.local()
    monkeypatch.setattr(publishing, "publish", counting)
    monkeypatch.setattr(coordinator, "process_group", process_group)
    first, second = on_ranks(2, work)
    assert first == second and lacked == [0] * 4
    assert_settled(loaded)


@pytest.mark.slow
def test_a_rank_that_dies_while_it_writes_back_leaves_a_run_that_the_next_job_finishes(
    loaded, own_server_environment
):
    command = "train", "transfer", "--epochs", "2", "--dim", "24"
    with ranks(own_server_environment, loaded, *command, script_of_rank_1=DYING_IN_WRITE_BACK) as processes:
        _, said = processes[0].communicate(timeout=120)
        assert processes[1].wait(60) == 9
    assert processes[0].returncode == 1 and "Another rank of this job has failed" in said
    [unfinished] = loaded.runs()
    assert unfinished.status != "live"
    loaded.refresh("transfer")
    assert [(run.id, run.status) for run in loaded.runs()] == [(unfinished.id, "live")]
    assert_settled(loaded)


def test_distributed_without_torchrun_is_explained(loaded):
    with pytest.raises(UsageError, match="torchrun"):
        loaded.train(distributed=True)


@pytest.mark.slow
def test_ranks_that_cannot_connect_say_why(loaded, own_server_environment):
    with ranks(own_server_environment | {"GLOO_SOCKET_IFNAME": "missing0"}, loaded, "train") as processes:
        _, said = processes[0].communicate(timeout=120)
    assert "could not connect to each other" in said and "missing0" in said and "Traceback" not in said
