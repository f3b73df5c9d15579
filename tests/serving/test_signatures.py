"""The fields of the HTTP API come from the Python API, and are safe to offer."""

import inspect
import re
from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path

import docstring_parser
import pytest
from pydantic import ValidationError

from sensegraph import Graph, Link
from sensegraph.api import FilePath, Files
from sensegraph.serving import METHODS, signatures

NOT_OFFERED = {"nearest": {"file"}, "link": {"file"}, "predict": {"file", "write", "drop"}}
UNSAFE = re.compile(
    r"\b(writ(e|es|ten|ing)|stores?|saves?|deletes?|removes?|files?|folder|url|cypher)\b", re.I
)


@pytest.mark.parametrize("name", METHODS)
def test_every_argument_is_a_field_but_those_that_write_or_name_a_file(name):
    """If this fails for a new argument, add it to the first overload or, if it is unsafe, to NOT_OFFERED."""
    method = getattr(Graph, name)
    offered = signatures.of(method).body.model_fields
    assert inspect.signature(method).parameters.keys() - {"self", *offered} == NOT_OFFERED.get(name, set())


@pytest.mark.parametrize("name", METHODS)
def test_no_field_is_described_as_writing_or_as_a_file_or_a_query(name):
    """If this fails for an argument that does so, add its name to `signatures.WITHHELD`."""
    method = getattr(Graph, name)
    described = {each.arg_name: each.description for each in docstring_parser.parse(method.__doc__).params}
    offered = signatures.of(method).body.model_fields
    assert [field for field in offered if UNSAFE.search(re.sub("`.*?`", "", described[field]))] == []


def test_a_new_argument_becomes_a_limited_field_unless_it_is_unsafe():
    def novel(
        label: str | Sequence[str] | None = None,
        depth: int = 2,
        source: FilePath = "",
        sources: Files = (),
        target: Path | None = None,
        write_to: str = "",
        cypher: str = "",
    ) -> list[Link]:
        """Finds things.

        Args:
            label: What they
                must be.
        """

    body = signatures.of(novel).body
    assert list(body.model_fields) == ["label", "depth"]
    assert body.model_fields["label"].description == "What they must be."
    assert body(label="A").model_dump() == {"label": ["A"], "depth": 2}
    for too_much in ({"label": ["A"] * 101}, {"label": "A" * 1001}, {"depth": 1001}):
        with pytest.raises(ValidationError):
            body(**too_much)


def test_openapi_states_the_fields_with_their_defaults_and_limits(shared_client):
    schema = shared_client.get("openapi.json").json()
    assert list(schema["paths"]) == [f"/{name}" for name in (*METHODS, "health")]
    assert "1,048,576 bytes" in schema["info"]["description"]
    models = schema["components"]["schemas"]
    in_url = {each["name"]: each["schema"] for each in schema["paths"]["/nearest"]["get"]["parameters"]}
    for offered in (in_url, models["NearestRequest"]["properties"]):
        assert [offered["k"][key] for key in ("minimum", "default", "maximum")] == [1, 10, 1000]
        assert offered["k"]["description"].endswith("from 1 to 1,000.")
        assert "facts" in offered["space"]["enum"] and "default" not in offered["space"]
    assert models["LinkRequest"]["properties"]["text"]["maxLength"] == 50_000
    described = {name: each.get("description") for name, each in models["Link"]["properties"].items()}
    assert list(described) == [each.name for each in fields(Link)] and all(described.values())
