import httpx2
import pytest

from tests import samples
from tests.similarity.conftest import train

TOKEN = "a-token-for-the-tests"


@pytest.fixture(autouse=True)
def no_token_and_no_old_runs(monkeypatch):
    """On a busy machine too, a request waits for the run that a test has just made."""
    monkeypatch.setattr("sensegraph.api.base.SECONDS_FOR_A_NEW_RUN", 300)
    monkeypatch.delenv("SENSEGRAPH_TOKEN", raising=False)


@pytest.fixture
def trained(prepared):
    return prepared(samples.load_topics, train)


@pytest.fixture
def serve(request):
    """Serves a graph on a free port of loopback until the test ends, and returns a client for it."""

    def serve(graph, **options):
        server = graph.serve(port=0, wait=False, **options)
        request.addfinalizer(server.close)
        client = httpx2.Client(base_url=server.url, timeout=300, trust_env=False)
        request.addfinalizer(client.close)
        return client

    return serve


@pytest.fixture(scope="session")
def shared_client(server):
    with (
        server.serve(port=0, token=TOKEN, wait=False) as served,
        httpx2.Client(base_url=served.url, timeout=300, trust_env=False) as client,
    ):
        client.headers["Authorization"] = f"Bearer {TOKEN}"
        yield client


@pytest.fixture
def client(trained, shared_client):
    """A client with the token, for a server of the trained samples."""
    return shared_client
