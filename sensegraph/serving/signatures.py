"""Derives the fields of an endpoint's request and response from a method's signature and docstring."""

import inspect
import re
import typing
from collections.abc import Callable, Iterable, Sequence
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, NamedTuple, Union, get_args, get_origin

import docstring_parser
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, RootModel, create_model, model_validator

from sensegraph import results
from sensegraph.embeddings.registry import DEFAULT_SPACE
from sensegraph.serving import limits

WITHHELD = re.compile(r"(\w*_)?(write|drop|delete|files?|folder|cypher|query)(_\w*)?")
"""An argument with such a name writes, reads the server's disk or holds Cypher. It never becomes a field."""
_OF_PYTHON_ONLY = re.compile(rf"`{WITHHELD.pattern}`|^For a file|(or a file|also be a vector)\.")

_Text = Annotated[str, Field(max_length=limits.NAME_CHARACTERS)]
_Span = Annotated[list[int], Field(min_length=2, max_length=2)]
_SCALARS: dict[Any, dict[str, Any]] = {
    str: {"max_length": limits.NAME_CHARACTERS},
    int: {"ge": 0, "le": limits.LARGEST_NUMBER},
    float: {},
    bool: {},
}
_ITEMS: dict[Any, Any] = {str: _Text, float: float, tuple[int, int]: _Span}


class _Query(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown(cls, given: Any) -> Any:
        """Stops at the first unknown field. To list all that a body can hold would stall other requests."""
        known = cls.model_fields
        for name in given if isinstance(given, dict) else ():
            if name not in known:
                raise ValueError(f'There is no field "{_quotable(name)}". Choose from {", ".join(known)}.')
        return given


class _Body(_Query):
    model_config = ConfigDict(strict=True)


class Signature(NamedTuple):
    """What OpenAPI says of one method, with the models that check its arguments."""

    summary: str
    description: str
    query: type[BaseModel]
    """The fields of a GET. They are read from text, and leave out what a URL cannot hold."""
    body: type[BaseModel]
    """The fields of a POST, whose JSON must have the right types."""
    result: type[BaseModel]
    returns: str


def of(method: Callable[..., Any]) -> Signature:
    """Reads a method. If it has overloads, the first says which arguments are offered, and their types.

    An argument whose type JSON has no form for, such as a file's path, is not offered.
    """
    name, form = method.__name__, next(iter(typing.get_overloads(method)), method)
    types, parameters = typing.get_type_hints(form), inspect.signature(method).parameters
    docstring = docstring_parser.parse(inspect.getdoc(method) or "", docstring_parser.Style.GOOGLE)
    descriptions = {each.arg_name: _prose(each.description) for each in docstring.params}
    in_query: dict[str, Any] = {}
    in_body: dict[str, Any] = {}
    for argument, parameter in inspect.signature(form).parameters.items():
        if (
            argument not in types
            or WITHHELD.fullmatch(argument)
            or not (found := _json_type(types[argument]))
        ):
            continue
        kind, bounds = found
        bounds = bounds | limits.of(name, argument)
        default = _default(parameter, parameters[argument].default)
        field = Field(description=_described(descriptions.get(argument, ""), bounds), **bounds, **default)
        is_optional, checked = NoneType in get_args(types[argument]), Annotated[kind, Field(**bounds)]
        if kind != list[_Span]:
            in_query[argument] = kind, field
        if kind == list[_Text]:
            checked = Annotated[checked, BeforeValidator(_listed, json_schema_input_type=checked | _Text)]
        in_body[argument] = (
            checked | None if is_optional else checked,
            Field(description=field.description, **default),
        )
    title = name.title()
    return Signature(
        summary=_prose(docstring.short_description),
        description=_prose(docstring.long_description),
        query=create_model(f"{title}Query", __base__=_Query, **in_query),
        body=create_model(f"{title}Request", __base__=_Body, **in_body),
        result=result_model(f"{title}Response", types["return"]),
        returns=_prose(docstring.returns.description if docstring.returns else None),
    )


def result_model(name: str, result: Any) -> type[BaseModel]:
    """Returns the model that describes a result, with the docstring of each of its dataclasses' fields."""
    [result] = getattr(result, "__orig_bases__", [result])  # A subclass of a list is written as that list.
    config = ConfigDict(use_attribute_docstrings=True)
    return type(name, (RootModel[result],), {"model_config": config, "__module__": __name__})


def describe_inherited_fields(schemas: dict[str, Any]) -> None:
    """Gives OpenAPI's results the descriptions of the fields that they inherit, which pydantic leaves out."""
    for name, schema in schemas.items():
        for base in getattr(results, name, object).__mro__[1:]:
            schema.get("properties", {}).update(schemas.get(base.__name__, {}).get("properties", {}))


def _json_type(annotation: Any) -> tuple[Any, dict[str, Any]] | None:
    """Returns the type that a field has for an argument's, and its usual limits, or None if it has none."""
    is_union = get_origin(annotation) in (Union, UnionType)
    members = [each for each in (get_args(annotation) if is_union else [annotation]) if each is not NoneType]
    for each in members:
        if get_origin(each) in (Iterable, Sequence, list) and get_args(each)[0] in _ITEMS:
            return list[_ITEMS[get_args(each)[0]]], {"max_length": limits.LIST_ITEMS}  # type: ignore[misc]
    if len(members) == 1 and members[0] in _SCALARS:
        return members[0], _SCALARS[members[0]]
    return (members[0], {}) if len(members) == 1 and get_origin(members[0]) is Literal else None


def _default(declared: inspect.Parameter, default: Any) -> dict[str, Any]:
    """Returns the keywords that give a field its default. That is only shown, and never passed on."""
    if declared.default is declared.empty:
        return {}
    if default is DEFAULT_SPACE:
        # It depends on the graph, so no client should send it. OpenAPI does not show what a factory gives.
        return {"default_factory": lambda: default}
    return {"default_factory": list} if default == () else {"default": default}


def _quotable(text: str) -> str:
    return text[:80].encode(errors="backslashreplace").decode()


def _listed(given: Any) -> Any:
    return [given] if isinstance(given, str) else given


def _described(description: str, bounds: dict[str, Any]) -> str:
    """Returns an argument's description, with the server's range in place of Python's."""
    if "le" not in bounds:
        return description
    return re.sub(r"from \d+ to \d+(,\d{3})*", f"from {bounds['ge']:,} to {bounds['le']:,}", description)


def _prose(text: str | None) -> str:
    """Returns a part of a docstring on one line, without the sentences on what only Python offers."""
    sentences = re.split(r"(?<=\.) ", " ".join((text or "").split()))
    return " ".join(each for each in sentences if not _OF_PYTHON_ONLY.search(each))
