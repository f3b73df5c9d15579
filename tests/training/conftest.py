import pytest

from tests import samples


@pytest.fixture
def loaded(graph, tmp_path):
    samples.load_topics(graph, tmp_path)
    return graph


@pytest.fixture
def trained(loaded, write):
    loaded.load("sentences", write("sentences", samples.topical_sentences()))
    loaded.train(**samples.QUICK | {"epochs": 12})
    return loaded


@pytest.fixture
def grown(trained, write):
    """Since training, each topic has gained a member."""
    for kind, content in samples.newcomers().items():
        trained.load(kind, write(f"new-{kind}", content))
    return trained
