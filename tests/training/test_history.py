import pytest

from sensegraph import TrainingError
from tests.samples import QUICK
from tests.watching import assert_settled, neighbours_of, reader, stored


def test_rollback_restores_the_previous_vectors_exactly_and_once(grown):
    before, first = stored(grown), grown.runs()
    answer = grown.complete("Metal 3 is a ___")
    grown.refresh()
    assert stored(grown) != before
    with reader(grown, neighbours_of("Venus")) as outcomes:
        assert grown.rollback() == first
    assert set(outcomes) == {None}
    assert stored(grown) == before and grown.complete("Metal 3 is a ___") == answer
    assert_settled(grown)
    assert [run.status for run in grown.runs()] == ["undone", "undone", "live", "live"]
    with pytest.raises(TrainingError, match="no previous run"):
        grown.rollback()
    assert len(grown.refresh()) == 2


@pytest.mark.slow
def test_rollback_undoes_only_the_last_job_or_the_named_model(trained):
    trained.refresh(force=True)
    trained.refresh("transfer", force=True)
    assert [run.model for run in trained.rollback()] == ["transfer"]
    assert [run.model for run in trained.rollback("mpme")] == ["mpme"]
    assert_settled(trained)


@pytest.mark.slow
def test_rollback_brings_the_dimension_back(trained):
    before = stored(trained)
    trained.train("mpme", **QUICK | {"dim": 8, "epochs": 2})
    trained.rollback()
    assert stored(trained) == before and len(trained.nearest("Venus")) == 10


def test_runs_lists_settings_and_metrics(trained, run):
    listed = run("runs", "mpme").stdout
    assert (
        "  live  train" in listed
        and "dim=24" in listed
        and "text_loss=" in listed
        and "transfer" not in listed
    )
