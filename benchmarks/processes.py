"""A managed server that does not outlive its benchmark."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import sensegraph


@contextmanager
def running(home: Path) -> Iterator[sensegraph.Graph]:
    with sensegraph.Graph(home) as graph:
        try:
            yield graph
        finally:
            graph.stop()
