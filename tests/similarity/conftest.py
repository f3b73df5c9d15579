import pytest

from tests import samples


def train(graph, _):
    graph.train(**samples.QUICK)


@pytest.fixture
def trained(prepared):
    return prepared(samples.load_topics, train)


@pytest.fixture
def topics():
    """Returns the first word of each result's title."""
    return lambda found: [(each.title or each.name).split()[0] for each in found]
