import pytest

import sensegraph


@pytest.fixture
def managed(tmp_path):
    with sensegraph.connect(tmp_path / "a home") as graph:
        yield graph
        graph.stop()
