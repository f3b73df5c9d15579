import errno
import multiprocessing
import random
import signal

import pytest

from sensegraph import BusyError
from sensegraph.embeddings.mpme import trainer as mpme_trainer
from sensegraph.embeddings.transfer import sentence_data
from sensegraph.embeddings.transfer import trainer as transfer_trainer
from sensegraph.graph import lease
from sensegraph.training import checkpoints
from tests import citizens, dying
from tests.samples import load_topics
from tests.watching import assert_settled, neighbours_of, reader, stored

PROCESSES = multiprocessing.get_context("forkserver")
# Each job would take seconds to import these. PyTorch's optimisers import its compiler on first use.
PROCESSES.set_forkserver_preload(
    [
        mpme_trainer.__name__,
        transfer_trainer.__name__,
        sentence_data.__name__,
        "gensim.models",
        "torch._dynamo",
    ]
)


def killed(graph, method, how, after):
    process = PROCESSES.Process(target=dying.run, args=(graph.home, graph.credentials(), method, how, after))
    process.start()
    process.join()
    return process.exitcode != 0


@pytest.mark.slow
@pytest.mark.parametrize(("seed", "how"), [(0, signal.SIGKILL), (1, signal.SIGINT)])
def test_a_refresh_survives_kills_while_a_reader_asks(grown, seed, how):
    rng, before, seen = random.Random(seed), stored(grown), set()
    questions = neighbours_of("Venus") | {
        "link": lambda graph: len(graph.link("A delta: River1.", [(9, 15)])) == 1,
        "complete": lambda graph: len(graph.complete("Metal 3 is a ___", k=3)) == 3,
    }
    with reader(grown, questions) as outcomes:
        for _ in range(4):
            assert killed(grown, "refresh", how, rng.randrange(4, 16))
            assert before.keys() <= stored(grown).keys()
            seen |= {run.status for run in grown.status().runs}
        grown.refresh()
    assert set(outcomes) == {None} and "publishing" in seen
    assert_settled(grown)
    assert [run.status for run in grown.runs() if run.status != "failed"] == ["live"] * 2 + ["previous"] * 2


@pytest.mark.slow
def test_a_killed_rollback_is_finished_by_running_it_again(grown):
    before = stored(grown)
    grown.refresh()
    assert killed(grown, "rollback", signal.SIGKILL, 12)
    assert "publishing" in {run.status for run in grown.status().runs}
    assert len(grown.rollback()) == 2 and stored(grown) == before


@pytest.mark.slow
@pytest.mark.parametrize("after", [6, 9, 12, 15])
def test_a_killed_refresh_of_the_predictor_leaves_it_answering_and_is_finished(prepared, write, after):
    graph = prepared(citizens.load, citizens.train)
    graph.predict(write=True, min_score=0.2)
    graph.train("transfer", dim=4, epochs=1)
    graph.load("triples", write("new.tsv", "Newcomer\tborn_in\tCity7\n"))
    graph.refresh("transfer", gate=False)
    assert killed(graph, "refresh", signal.SIGKILL, after)
    assert graph.predict("Person190", k=1)[0].id == citizens.land(190) and graph.query("rules")
    graph.refresh()
    [live] = [run for run in graph.runs("predictor") if run.status == "live"]
    found = graph.query("MATCH (rule:Rule) RETURN rule.run AS run, count(*) AS rules")
    assert found == [{"run": live.id, "rules": live.metrics["rules"]}]
    assert [row["tail"] for row in graph.query("predicted_for", name="Newcomer")] == ["Land2"]
    assert_settled(graph)


@pytest.mark.parametrize("model", ["mpme", pytest.param("transfer", marks=pytest.mark.slow)])
def test_a_run_that_resumes_from_a_checkpoint_ends_as_an_undisturbed_one(
    loaded, prepared, model, monkeypatch, caplog
):
    settings = {"dim": 24, "epochs": 6, "workers": 1}
    loaded.train(model, **settings)
    undisturbed = stored(loaded)
    prepared(load_topics)
    offer, epochs = checkpoints.CheckpointFile.offer, []

    def interrupt(self, arrays):
        offer(self, arrays)
        epochs.append(int(arrays["epochs"][0]))
        if len(epochs) == 3:
            raise KeyboardInterrupt

    monkeypatch.setattr(checkpoints, "WORK_TO_A_SAVE", 0)
    monkeypatch.setattr(checkpoints.CheckpointFile, "offer", interrupt)
    with pytest.raises(KeyboardInterrupt):
        loaded.train(model, **settings)
    loaded.train(model, **settings)
    assert epochs == [1, 2, 3, 4, 5, 6] and stored(loaded) == undisturbed
    assert list((loaded.home / "cache/checkpoints").iterdir()) == []


def test_a_full_disk_costs_only_the_checkpoint(loaded, monkeypatch, caplog):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(checkpoints.os, "fsync", full)
    assert loaded.train("transfer", epochs=2).status == "live"
    assert "No space left" in caplog.text and list((loaded.home / "cache/checkpoints").iterdir()) == []


def test_a_second_job_is_told_who_holds_the_lock(trained, run):
    with lease.hold(trained._database(), "train", ""):
        holder = trained.status().job
        result = run("refresh")
        assert f"process {holder.pid}" in run("status").stdout
    assert result.exit_code == 4
    assert f"process {holder.pid} of {holder.user} on {holder.host}" in result.stderr
    assert run("refresh").exit_code == 0


def test_another_machines_lock_ends_with_its_lease_and_it_writes_no_more(trained):
    with lease.hold(trained._database(), "train", "") as held:
        trained.query("MATCH (job:SensegraphJob) SET job.machine = 'elsewhere', job.pid = 999999999")
        with pytest.raises(BusyError):
            trained.refresh()
        trained.query("MATCH (job:SensegraphJob) SET job.token = 'asleep', job.renewed = timestamp() - 61000")
        assert trained.refresh() == []
        with pytest.raises(BusyError, match="another took the graph over"):
            held.database.write("run/give_up")
