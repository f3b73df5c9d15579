"""A real server, behind a proxy that is cut."""

import random
import ssl
import subprocess
import threading
from dataclasses import replace

import pytest

import sensegraph
from sensegraph import QueryError, ServerError, UsageError
from sensegraph.graph import lease, streaming
from tests import samples
from tests.graph.contents import empty, snapshot
from tests.proxy import Proxy
from tests.watching import assert_settled, stored

COMMIT = b"\x00\x02\xb0\x12\x00\x00"
"""Bolt's message."""
MANY_FACTS = "".join(f"head{number}\tr\ttail{number}\n" for number in range(3000))


def through(proxy, server, scheme="bolt"):
    return sensegraph.Graph(
        server.home, replace(server.credentials(), bolt=f"{scheme}://127.0.0.1:{proxy.port}")
    )


@pytest.fixture
def proxy(server):
    with Proxy(server.credentials().bolt) as proxy:
        yield proxy


@pytest.fixture
def remote(proxy, server):
    with through(proxy, server) as remote:
        yield remote


def test_a_closed_connection_goes_unnoticed(graph, remote, proxy, write):
    remote.load("triples", write("facts", "a\tr\tb\nb\tr\tc\n"))
    proxy.cut()
    assert remote.status().counts["facts"] == 2
    proxy.cut()
    assert len(remote.paths("a", "c")) == 1
    proxy.cut()
    assert remote.query("CREATE (n:Mine) RETURN count(n) AS n") == [{"n": 1}]
    assert graph.query("MATCH (n:Mine) RETURN count(n) AS n") == [{"n": 1}]


def test_a_query_waits_for_a_server_that_is_away(graph, remote, proxy, caplog):
    remote.status()
    proxy.refusing = True
    proxy.cut()
    threading.Timer(1, setattr, [proxy, "refusing", False]).start()
    assert remote.query("RETURN 1 AS one") == [{"one": 1}]


def test_a_server_that_never_answered_is_not_waited_for(remote, proxy, caplog):
    proxy.refusing = True
    with pytest.raises(ServerError, match="does not answer"):
        remote.query("RETURN 1")
    assert "Waiting" not in caplog.text


def test_the_wait_ends(graph, remote, proxy, monkeypatch, caplog):
    monkeypatch.setenv("SENSEGRAPH_RETRY_SECONDS", "1")
    remote.status()
    proxy.refusing = True
    proxy.cut()
    with pytest.raises(ServerError, match="does not answer"):
        remote.query("RETURN 1")
    assert "Waiting for Neo4j" in caplog.text


def test_a_wait_that_is_no_number_is_refused(remote, monkeypatch):
    monkeypatch.setenv("SENSEGRAPH_RETRY_SECONDS", "long")
    with pytest.raises(UsageError, match="SENSEGRAPH_RETRY_SECONDS"):
        remote.status()


def test_a_stream_that_is_cut_goes_on_where_it_was(graph, remote, proxy, write):
    graph.load("triples", write("facts", MANY_FACTS))
    rows = streaming.known(remote._database())
    first = [next(rows) for _ in range(1500)]
    proxy.cut()
    assert [*first, *rows] == list(streaming.known(graph._database()))


def test_facts_are_read_on_after_a_cut_between_two_pages(graph, remote, proxy, write, monkeypatch):
    monkeypatch.setattr(streaming, "EDGES_AT_ONCE", 500)
    graph.load("triples", write("facts", MANY_FACTS))
    first = next(rows := streaming.facts(remote._database()))
    proxy.cut()
    assert [each.head for each in (first, *rows)] == sorted(f"head{number}" for number in range(3000))


def test_a_stream_whose_rows_have_changed_is_not_resumed(graph, remote, proxy, write):
    graph.load("triples", write("facts", MANY_FACTS))
    rows = streaming.known(remote._database())
    first = [next(rows) for _ in range(10)]
    graph.query("MATCH (e:Entity {id: $id}) SET e.id = 'another'", id=first[3].id)
    proxy.cut()
    with pytest.raises(ServerError, match="the graph has changed since"):
        list(rows)


def test_a_commit_whose_answer_is_lost_counts_once(graph, remote, proxy, write):
    articles = write("articles", samples.topical_articles())
    expected, contents = graph.load("wikipedia", articles), snapshot(graph)
    empty(graph)
    proxy.cut_answer_to(COMMIT)
    assert remote.load("wikipedia", articles) == expected and snapshot(graph) == contents
    proxy.cut_answer_to(COMMIT)
    assert remote.remove("articles", "Planet 1").removed == 1 and proxy.cuts == 2


def test_a_users_query_is_run_again_only_if_it_does_not_write(graph, remote, proxy):
    proxy.cut_answer_to(b"AS seven")
    assert remote.query("RETURN 7 AS seven") == [{"seven": 7}]
    proxy.cut_answer_to(b"CREATE (:Mine)")
    with pytest.raises(ServerError, match="check whether it took effect"):
        remote.query("CREATE (:Mine)")
    assert graph.query("MATCH (n:Mine) RETURN count(n) AS n")[0]["n"] <= 1 and proxy.cuts == 2


def test_a_job_that_ended_while_the_server_was_away_does_not_block_its_own_process(
    graph, remote, proxy, write
):
    graph.load("triples", write("facts", "a\tr\tb\n"))
    with pytest.raises(ServerError), lease.hold(remote._database(), "train", "") as held:
        proxy.refusing = True
        proxy.cut()
        held.database.without_waiting().write("run/give_up")
    proxy.refusing = False
    assert graph.query("MATCH (job:SensegraphJob) RETURN job.token IS NOT NULL AS held") == [{"held": True}]
    with lease.hold(remote._database(), "train", "") as again:
        assert again.id == held.id


@pytest.mark.slow
def test_training_outlives_cuts_and_ends_as_an_undisturbed_job(prepared, remote, proxy):
    settings, rng = {"dim": 8, "epochs": 2, "workers": 1}, random.Random(0)
    graph = prepared(samples.load_topics)
    graph.train(**settings)
    undisturbed, cut = stored(graph), proxy.cut
    prepared(samples.load_topics)

    def cut_and_plan_the_next():
        cut()
        if proxy.cuts < 40:
            proxy.cut_after(rng.randrange(200_000))
            proxy.cut_answer_to(COMMIT, rng.randrange(1, 4))

    proxy.cut = cut_and_plan_the_next
    remote.status()
    proxy.cut()
    remote.train(**settings)
    assert proxy.cuts > 8 and stored(graph) == undisturbed
    assert [run.status for run in graph.runs()] == ["live"] * 3
    assert_settled(graph)


@pytest.fixture
def tls_proxy(server, tmp_path):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    request = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=sensegraph"]
    request += ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate]
    subprocess.run(request, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    with Proxy(server.credentials().bolt, context) as proxy:
        yield proxy


def test_a_certificate_that_is_not_trusted_is_named_with_two_cures(server, tls_proxy, tmp_path, monkeypatch):
    with through(tls_proxy, server, "bolt+s") as remote, pytest.raises(ServerError) as refusal:
        remote.status()
    assert refusal.match(r"certificate .* is not trusted: self.signed.*SSL_CERT_FILE.*\+ssc")
    with through(tls_proxy, server, "neo4j+s") as remote, pytest.raises(ServerError, match="not trusted"):
        remote.status()
    with through(tls_proxy, server, "bolt+ssc") as remote:
        assert remote.status().running
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "certificate.pem"))
    with through(tls_proxy, server, "bolt+s") as remote:
        assert remote.status().running


def test_a_server_without_tls_is_told_from_one_that_is_down(server, proxy):
    with through(proxy, server, "bolt+s") as remote, pytest.raises(ServerError, match="encrypted connection"):
        remote.status()


def test_an_error_that_will_not_pass_is_raised_at_once(graph, caplog):
    with pytest.raises(QueryError, match="by zero"):
        graph.query("RETURN 1 / 0", read_only=True)
    assert "Waiting" not in caplog.text
