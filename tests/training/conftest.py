import pytest

from tests import samples


def train(graph, folder):
    (folder / "sentences").write_text(samples.topical_sentences())
    graph.load("sentences", folder / "sentences")
    graph.train("mpme", **samples.QUICK | {"epochs": 12})
    graph.train("transfer", dim=samples.QUICK["dim"], epochs=12, workers=1)


def grow(graph, folder):
    for kind, content in samples.newcomers().items():
        (folder / f"new-{kind}").write_text(content)
        graph.load(kind, folder / f"new-{kind}")


@pytest.fixture
def loaded(prepared):
    return prepared(samples.load_topics)


@pytest.fixture
def trained(prepared):
    return prepared(samples.load_topics, train)


@pytest.fixture
def grown(prepared):
    """Since training, each topic has gained a member."""
    return prepared(samples.load_topics, train, grow)
