"""A run is not used with artefacts that it does not match."""

import pytest

from sensegraph import IncompatibleRunError
from sensegraph.embeddings import pattern_encoders
from sensegraph.text import tokenizer
from tests.watching import stored


@pytest.fixture
def new_tokenizer(trained, monkeypatch):
    trained.close()
    monkeypatch.setattr(tokenizer, "VERSION", tokenizer.VERSION + 1)
    yield trained
    trained.close()


@pytest.mark.parametrize(
    ("model", "use"),
    [
        ("mpme", lambda graph: graph.link("The orbit of Mercury")),
        ("mpme", lambda graph: graph.refresh("mpme", force=True)),
        ("transfer", lambda graph: graph.complete("Metal 3 is a ___")),
        ("transfer", lambda graph: graph.refresh("transfer", force=True)),
    ],
)
def test_a_run_of_another_tokenizer_is_refused(new_tokenizer, model, use):
    before, runs = stored(new_tokenizer), new_tokenizer.runs()
    versions = f"version {tokenizer.VERSION - 1} .* version {tokenizer.VERSION}"
    with pytest.raises(IncompatibleRunError, match=f"{versions}.*`sensegraph train {model}`"):
        use(new_tokenizer)
    assert (stored(new_tokenizer), new_tokenizer.runs()) == (before, runs)


def test_a_run_of_another_tokenizer_still_gives_neighbours_and_can_be_trained_again(new_tokenizer):
    assert len(new_tokenizer.nearest("Venus")) == 10
    new_tokenizer.train(epochs=1)
    assert [each.text for each in new_tokenizer.link("The orbit of Mercury", [(13, 20)])] == ["Mercury"]


def test_an_encoder_of_another_dimension_is_refused(trained, monkeypatch):
    restore = pattern_encoders.restore

    def replaced(name, state):
        encoder = restore(name, state)
        encoder.dim = 384
        return encoder

    trained.close()
    monkeypatch.setattr(pattern_encoders, "restore", replaced)
    with pytest.raises(IncompatibleRunError, match=r"gives 384 dimensions.* gave 100"):
        trained.complete("Metal 3 is a ___")
