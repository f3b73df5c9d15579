"""The endpoints answer as the commands do, and follow the graph."""

import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from threading import Event, Semaphore

import pytest

import sensegraph
from sensegraph.completion import completer
from sensegraph.graph import lookup
from sensegraph.serving import METHODS, limits
from tests import samples
from tests.proxy import Proxy

EXAMPLES = {
    "nearest": ({"name": "Planet 2", "k": 3}, ["Planet 2", "-k", 3]),
    "related": ({"name": "Planet 2"}, ["Planet 2"]),
    "search": ({"text": "furnace and ore"}, ["furnace and ore"]),
    "similarity": ({"a": "Metal 2", "b": "Metal 3"}, ["Metal 2", "Metal 3"]),
    "senses": ({"phrase": "mercury"}, ["mercury"]),
    "link": ({"text": "The orbit of Mercury", "min_score": 0}, ["The orbit of Mercury", "--min-score", 0]),
    "paths": ({"a": "Metal 2", "b": "Metal 3", "links": False}, ["Metal 2", "Metal 3", "--no-links"]),
    "complete": ({"text": "Metal 2 is a ___"}, ["Metal 2 is a ___"]),
    "answer": ({"question": "What is Metal 2 studied in?"}, ["What is Metal 2 studied in?"]),
    "predict": ({"head": "Metal 2", "known": True}, ["Metal 2", "--known"]),
}
"""For each method, the fields of a request and the arguments of the same command."""


def ids(response):
    assert response.status_code == 200, response.text
    return [each["id"] for each in response.json()]


@pytest.mark.parametrize("name", METHODS)
def test_get_and_post_give_the_json_of_the_command(client, run, name):
    fields, arguments = EXAMPLES[name]
    printed = json.loads(run(name, *arguments, "--json").stdout)
    assert printed
    assert client.get(name, params=fields).json() == client.post(name, json=fields).json() == printed


def test_lists_vectors_and_spans_reach_the_method(client, trained):
    analogy = {"name": ["Planet 2", "Metal 2"], "minus": "Planet 3", "having": ["/thing/is_a"]}
    for fields in (analogy, {"vector": trained.vectors("River 2")[0].tolist()}):
        expected = [each.id for each in trained.nearest(**fields)]
        assert (
            ids(client.get("nearest", params=fields)) == ids(client.post("nearest", json=fields)) == expected
        )
    [link] = client.post("link", json={"text": "😀 Planet2 and Metal2", "spans": [[2, 9]]}).json()
    assert (link["text"], link["title"]) == ("Planet2", "Planet 2")


def test_null_is_the_same_as_leaving_an_optional_field_out(client):
    fields = {"a": "Metal 2", "b": "Metal 3"}
    assert (
        client.post("paths", json=fields | {"links": None}).json()
        == client.get("paths", params=fields).json()
    )


def test_no_switch_makes_an_endpoint_write(client, trained):
    schemas, before = (
        client.get("openapi.json").json()["components"]["schemas"],
        lookup.bookmark(trained._loaded()),
    )
    for name, (fields, _) in EXAMPLES.items():
        offered = schemas[f"{name.title()}Request"]["properties"]
        for switch in (each for each, schema in offered.items() if "boolean" in json.dumps(schema)):
            assert {client.post(name, json=fields | {switch: on}).status_code for on in (True, False)} == {
                200
            }
    assert before and lookup.bookmark(trained._loaded()) == before


def test_the_servers_connection_refuses_to_write(trained):
    with trained._served_copy() as served, pytest.raises(sensegraph.QueryError, match="does not write"):
        served.similar()


def test_an_unknown_name_gets_404_with_suggestions(client):
    response = client.get("nearest", params={"name": "Plamet 2"})
    assert (response.status_code, response.json()["error"]) == (404, "UnknownNameError")
    assert any("Planet 2" in each for each in response.json()["suggestions"])


def test_an_ambiguous_name_gets_409_with_the_candidates(client):
    response = client.get("nearest", params={"name": "Twin"})
    assert response.status_code == 409
    assert {each["title"] for each in response.json()["candidates"]} == {"Metal 1", "River 1"}


def test_cypher_in_a_field_is_only_text(client):
    name = "x'}) DETACH DELETE n // $k 😀"
    response = client.post("nearest", json={"name": name})
    assert response.status_code == 404 and name in response.json()["message"]


def test_a_warning_goes_to_the_client_and_not_to_the_log(client, caplog):
    with caplog.at_level("INFO", "sensegraph"):
        inferred = client.get("nearest", params={"name": "Obscure rock"})
    assert "One was inferred" in json.loads(inferred.headers["Sensegraph-Warnings"])[0]
    assert [each for each in caplog.records if each.name == "sensegraph"] == []
    assert "Sensegraph-Warnings" not in client.get("senses", params={"phrase": "mercury"}).headers


def test_a_server_follows_a_graph_from_empty_to_trained(graph, serve, write):
    client, asked = serve(graph), {"name": samples.mid("Metal", 2)}
    empty = client.get("nearest", params=asked)
    assert empty.status_code == 503 and "empty" in empty.json()["message"]
    graph.load("triples", write("facts.tsv", samples.topical_triples()))
    untrained = client.get("nearest", params=asked)
    assert untrained.status_code == 409 and "sensegraph train transfer" in untrained.json()["message"]
    run = graph.train("transfer", dim=8, epochs=1)
    assert client.get("health").json()["runs"] == {"transfer": run.id}
    # The default space is the one that has vectors, as in Python.
    assert len(ids(client.get("nearest", params=asked))) == len(ids(client.post("nearest", json=asked))) == 10


def test_a_database_that_is_away_gets_503_until_it_is_back(trained, serve, tmp_path):
    login = trained.credentials()
    with Proxy(login.bolt) as proxy:
        with sensegraph.Graph(tmp_path, replace(login, bolt=f"bolt://127.0.0.1:{proxy.port}")) as graph:
            client = serve(graph)
        assert client.get("health").status_code == 200
        proxy.refusing = True
        proxy.cut()
        for away in (client.get("health"), client.get("senses?phrase=mercury")):
            assert away.status_code == 503 and away.headers["Retry-After"]
            assert "does not answer" in away.json()["message"]
        proxy.refusing = False
        assert len(ids(client.get("senses?phrase=mercury"))) == 2


def test_a_full_queue_gets_503(client, monkeypatch):
    monkeypatch.setattr(limits, "REQUESTS", 0)
    response = client.get("senses?phrase=mercury")
    assert response.status_code == 503 and "waiting" in response.json()["message"]


def test_a_crash_gets_500_without_its_details(trained, serve, monkeypatch):
    monkeypatch.setattr("sensegraph.api.queries.senses", lambda *_: {}["a secret"])
    response = serve(trained).get("senses?phrase=mercury")
    assert (response.status_code, response.json()["error"]) == (500, "InternalServerError")
    assert "secret" not in response.text


def test_clients_that_ask_at_once_get_the_answers_of_one(trained, serve):
    client = serve(trained)

    def ask(name):
        return client.post(name, json=EXAMPLES[name][0]).raise_for_status().json()

    with ThreadPoolExecutor(16) as threads:
        together = list(threads.map(ask, METHODS * 4))
    assert together == list(map(ask, METHODS)) * 4


@pytest.mark.slow
def test_no_request_fails_during_a_refresh_and_the_new_run_is_taken_up(trained, serve, write):
    client, statuses = serve(trained), set()
    newcomer, before = f"Metal {samples.MEMBERS}", client.get("health").json()["runs"]

    def refresh():
        for kind, content in samples.newcomers().items():
            trained.load(kind, write(kind, content))
        trained.refresh(gate=False)

    def ask(name):
        while not job.done():
            response = client.post(name, json=EXAMPLES[name][0])
            statuses.add(response.text if response.is_error else response.status_code)

    with ThreadPoolExecutor(1 + len(METHODS)) as threads:
        job = threads.submit(refresh)
        list(threads.map(ask, METHODS))
    job.result()
    assert statuses == {200}
    assert all(client.get("health").json()["runs"][model] != before[model] for model in ("mpme", "transfer"))
    assert ids(client.get("nearest", params={"name": newcomer, "infer": False}))
    assert ids(client.get("complete", params={"text": f"{newcomer} is a ___", "subject": newcomer}))
    assert ids(client.get("predict", params={"head": newcomer, "known": True}))


def test_while_a_new_run_is_opened_requests_are_answered_from_the_old(trained, monkeypatch):
    began, released, real = Event(), Event(), completer.open_scorer

    def slowly(*arguments):
        began.set()
        released.wait(60)
        return real(*arguments)

    with trained._served_copy() as served:
        old = served._completer()
        trained.train("transfer", dim=8, epochs=1)
        monkeypatch.setattr(completer, "open_scorer", slowly)
        monkeypatch.setattr("sensegraph.api.base.SECONDS_FOR_A_NEW_RUN", 0)
        assert served._completer() is old and began.wait(60) and served.complete("Metal 2 is a ___")
        released.set()
        with served._model_locks["_cached_completer"]:
            assert served._completer().is_current() and not old.is_current()


def test_a_model_is_not_used_after_its_connection_was_closed(trained):
    stale = trained._linker()
    trained.close()
    trained._cached_linker = stale  # As a thread does that was opening it meanwhile.
    assert trained.link("Planet2") and trained._linker() is not stale


def test_an_endpoint_whose_threads_are_all_taken_does_not_hold_up_the_others(client, monkeypatch):
    entered, released = Semaphore(0), Event()

    def stalled(*_):
        entered.release()
        released.wait(60)
        return []

    monkeypatch.setattr("sensegraph.api.queries.senses", stalled)
    with ThreadPoolExecutor(4 * limits.THREADS) as threads:
        held = [threads.submit(client.get, "senses?phrase=mercury") for _ in range(4 * limits.THREADS)]
        assert all(entered.acquire(timeout=60) for _ in range(limits.THREADS))
        assert ids(client.get("nearest?name=Venus")) and not any(each.done() for each in held)
        released.set()
    assert [each.result().json() for each in held] == [[]] * len(held)


def test_a_run_that_completion_does_not_use_leaves_its_model_open(trained):
    opened = trained._completer()
    trained.train("predictor", dim=8, workers=1)
    assert trained._completer() is opened
