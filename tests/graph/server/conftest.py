import pytest

import sensegraph


@pytest.fixture
def managed(new_home):
    with sensegraph.connect(new_home() / "not made yet") as graph:
        yield graph
        graph.stop()
