"""A bad, oversized or unauthorised request gets a 4xx with its cause."""

import http.client
import json
from contextlib import closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sensegraph.serving import METHODS, limits

JSON = {"Content-Type": "application/json"}


def refused(response):
    return response.status_code, response.json()["message"]


@pytest.mark.parametrize(
    ("name", "fields", "cause"),
    [
        ("nearest", {"nme": "Venus"}, 'no field "nme"'),
        ("nearest", {"file": "names.txt"}, 'no field "file"'),
        ("link", {"text": "Venus", "file": "texts.jsonl"}, 'no field "file"'),
        ("predict", {"head": "Venus", "write": True}, 'no field "write"'),
        ("predict", {"drop": True}, 'no field "drop"'),
        ("nearest", {}, "Give either names or a vector"),
        ("similarity", {"a": "Venus"}, "b: Field required"),
        ("nearest", {"name": "Venus", "k": 0}, "k: Input should be greater than or equal to 1"),
        ("nearest", {"name": "Venus", "k": 1001}, "k: Input should be less than or equal to 1000"),
        ("nearest", {"name": "Venus", "k": "many"}, "k: Input should be a valid integer"),
        ("nearest", {"name": "Venus", "k": [1, 2]}, "k"),
        ("nearest", {"name": "Venus", "space": "outer"}, "outer"),
        ("nearest", {"name": ["Venus"] * 101}, "at most 100 items"),
        ("nearest", {"name": "V" * 1001}, "at most 1000 characters"),
        ("nearest", {"vector": [1, 2]}, "has 2 values"),
        ("search", {"text": "o" * 2001}, "at most 2000 characters"),
        ("paths", {"a": "Venus", "b": "Metal 2", "max_facts": 10**30}, "max_facts"),
        ("link", {"text": "Venus", "min_score": 1.5}, "min_score"),
    ],
)
def test_a_bad_field_gets_422(client, name, fields, cause):
    for response in (client.get(name, params=fields), client.post(name, json=fields)):
        status, message = refused(response)
        assert (status, response.json()["error"]) == (422, "UsageError") and cause in message


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        (b"", 422, "must be a JSON object"),
        (b"[]", 422, "must be a JSON object"),
        (b'{"name": ', 400, "not JSON"),
        (b'{"name": "\xff"}', 400, "UTF-8"),
        (b"[" * 100_000, 400, "nests too deeply"),
        (b'{"k": %s}' % (b"9" * 5000), 400, "too long a number"),
        (b'{"vector": [NaN]}', 422, "finite"),
        (b'{"name": "Venus", "k": true}', 422, "valid integer"),
        (rb'{"name": "\ud800"}', 422, "unicode"),
        (rb'{"\ud800": 1}', 422, "no field"),
        (json.dumps(dict.fromkeys(range(50_000), 1)).encode(), 422, 'no field "0". Choose from name, k,'),
        (b" " * (4 * limits.BODY_BYTES), 413, "1,048,576 bytes"),
    ],
    ids=lambda each: str(each)[:20],
)
def test_a_bad_body_is_refused(client, body, status, cause):
    got, message = refused(client.post("nearest", content=body, headers=JSON | {"Connection": "close"}))
    assert got == status and cause in message


def test_a_misshapen_request_is_refused(client):
    statuses = {
        "no such endpoint": client.get("query?cypher=RETURN 1"),
        "does not take DELETE": client.delete("nearest"),
        "Content-Type": client.post("nearest", data={"name": "Venus"}),
        "none in the URL": client.post("nearest?k=1", json={"name": "Venus"}),
        "has no body": client.request("GET", "nearest", json={"name": "Venus"}),
        "16,384 bytes": client.get("link", params={"text": "a" * limits.QUERY_BYTES}),
    }
    assert [each.status_code for each in statuses.values()] == [404, 405, 415, 400, 400, 414]
    assert {"GET", "POST"} <= set(statuses["does not take DELETE"].headers["Allow"].split(", "))
    assert all(cause in each.json()["message"] for cause, each in statuses.items())


@pytest.mark.parametrize(
    ("headers", "sent", "status"),
    [
        ({"Content-Length": 10**12}, b"", 413),
        ({"Transfer-Encoding": "chunked"}, b"10000\r\n%s\r\n" % (b" " * 0x10000) * 17, 413),
        ({"Content-Length": 100, "Authorization": "Bearer wrong"}, b"", 401),
        ({"Content-Length": 100}, b"{", 408),
    ],
    ids=["declared", "chunked", "unauthorised", "stalled"],
)
def test_a_refusal_does_not_wait_for_the_end_of_the_body(client, monkeypatch, headers, sent, status):
    monkeypatch.setattr(limits, "BODY_SECONDS", 0.05 if status == 408 else None)
    with closing(http.client.HTTPConnection(client.base_url.host, client.base_url.port, timeout=60)) as raw:
        raw.putrequest("POST", "/link")
        for header in (JSON | {"Authorization": client.headers["Authorization"]} | headers).items():
            raw.putheader(*header)
        raw.endheaders(sent)
        response = raw.getresponse()
        assert response.status == status and json.load(response)["message"]


@pytest.mark.parametrize("path", [*METHODS, "health", "nowhere", "docs/"])
def test_a_request_needs_the_token(client, path):
    right = client.headers["Authorization"]
    for wrong in ("", "Bearer", right[:-1], f"{right}x", right.replace("Bearer", "Basic"), b"Bearer \xe9"):
        response = client.get(path, headers={"Authorization": wrong})
        assert (response.status_code, response.headers["WWW-Authenticate"]) == (401, "Bearer")


def test_the_docs_need_no_token_and_say_that_requests_do(client):
    assert "swagger" in client.get("/", headers={"Authorization": ""}, follow_redirects=True).text
    schema = client.get("openapi.json", headers={"Authorization": ""}).json()
    assert schema["paths"]["/nearest"]["get"]["security"] == [{"HTTPBearer": []}]


def test_without_a_token_the_host_header_must_name_loopback(trained, serve, client):
    def statuses(client, *hosts):
        return {client.get("health", headers={"Host": host}).status_code for host in hosts}

    tokenless = serve(trained)
    assert statuses(tokenless, "localhost", "LOCALHOST:9", "127.0.0.1:80", "[::1]:80", "[::1]") == {200}
    assert statuses(tokenless, "other.example", "localhost.example:80", "127.0.0.1.example", "") == {403}
    assert statuses(client, "other.example") == {200}


ODD = [
    "",
    " ",
    "\0",
    "\ud800",
    '"',
    "\\",
    "*",
    "AND",
    "^",
    "=",
    "^=",
    "___",
    "?",
    "wiki:",
    "İ",
    "/m/",
    "{subject}",
]
TEXTS = st.sampled_from([*ODD, "Venus", "Metal 2", "Twin", "is_a", "text", "facts", "words", "prior", "s2c"])
TEXTS |= st.lists(TEXTS | st.text(max_size=4), max_size=4).map(" ".join)
NUMBERS = st.integers(-1, 12) | st.integers() | st.floats()
BY_TYPE = {
    "string": TEXTS,
    "integer": st.integers(0, 12),
    "number": st.floats(0, 1),
    "boolean": st.booleans(),
}
ANYTHING = st.recursive(
    TEXTS | NUMBERS | st.booleans() | st.none(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXTS, inner, max_size=2),
    max_leaves=4,
)


def fitting(schema):
    """Returns values of the type that a part of the OpenAPI schema has."""
    if "anyOf" in schema:
        return st.one_of(map(fitting, schema["anyOf"]))
    if schema["type"] == "array":
        return st.lists(fitting(schema["items"]), min_size=schema.get("minItems", 0), max_size=2)
    return st.sampled_from(schema["enum"]) if "enum" in schema else BY_TYPE.get(schema["type"], st.none())


@pytest.mark.parametrize("name", METHODS)
@settings(max_examples=30)
@given(data=st.data())
def test_any_fields_get_a_result_or_a_4xx_with_its_cause(client, name, data):
    schema = client.get("openapi.json").json()["components"]["schemas"][f"{name.title()}Request"]
    optional = {field: fitting(each) for field, each in schema["properties"].items()}
    required = {field: optional.pop(field) for field in schema.get("required", [])}
    fields = data.draw(st.fixed_dictionaries(required, optional=optional))
    spoilt = fields | {data.draw(st.sampled_from([*schema["properties"]]) | TEXTS): data.draw(ANYTHING)}
    query = json.loads(json.dumps(spoilt).replace(r"\ud800", "?"))
    posted = [client.post(name, content=json.dumps(each), headers=JSON) for each in (fields, spoilt)]
    for response in (*posted, client.get(name, params=query)):
        assert response.status_code == 200 or (response.is_client_error and response.json()["message"])
