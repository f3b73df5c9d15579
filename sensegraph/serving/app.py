"""Makes the FastAPI application: a GET and a POST for each served method of `Graph`, and `/health`."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from importlib import metadata
from typing import Annotated, Any

from fastapi import APIRouter, Depends, FastAPI, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import RedirectResponse
from fastapi.security import HTTPBearer
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp

from sensegraph.core.records import MAX_HOPS
from sensegraph.errors import UsageError
from sensegraph.results import Run
from sensegraph.serving import METHODS, limits, responses, signatures
from sensegraph.serving.guard import Guard
from sensegraph.serving.workers import WARNINGS_HEADER, Workers

OPEN_PATHS = ("/", "/docs", "/openapi.json")
"""These say nothing of the graph, and a web browser opens them without a token."""
DESCRIPTION = f"""Queries a knowledge graph, and changes nothing in it. Each endpoint is the method of
sensegraph's Python API that has its name, without the arguments that write or that name a file.

A body may have up to {limits.BODY_BYTES:,} bytes, and must arrive within {limits.BODY_SECONDS} seconds. A URL
may have up to {limits.QUERY_BYTES:,} bytes. A path has up to {MAX_HOPS} hops. Each endpoint runs
{limits.THREADS} queries at a time, and refuses more than {limits.REQUESTS}. Each field states its own limit.

If a query has warnings, the header `{WARNINGS_HEADER}` holds them as a JSON list."""


@dataclass(frozen=True)
class Health:
    """The state of a server whose graph answers."""

    version: str
    """The release of sensegraph."""
    runs: dict[str, str]
    """The id of each trained model's live run, by the model's name."""


def create(graph: object, current_runs: Callable[[], list[Run]], host: str, token: str | None) -> ASGIApp:
    """Returns the application that serves the methods of a `Graph`. `Guard` describes `host` and `token`."""
    version, failure = metadata.version("sensegraph"), signatures.result_model("Error", responses.Failure)
    app = FastAPI(
        title="sensegraph",
        description=DESCRIPTION,
        version=version,
        redoc_url=None,
        exception_handlers={
            RequestValidationError: responses.of_invalid_request,
            HTTPException: responses.of_http_error,
            Exception: responses.of_crash,
        },
        responses={
            code: {"model": failure, "description": text} for code, text in responses.MEANINGS.items()
        },
        # This only tells OpenAPI of the token. `Guard` checks it, before the body is read.
        dependencies=[Depends(HTTPBearer(auto_error=False))] if token else [],
    )
    for_health = Workers()
    for name in METHODS:
        _add_endpoint(app.router, getattr(graph, name))

    def live() -> Health:
        return Health(version, {run.model: run.id for run in current_runs() if run.status == "live"})

    @app.get(
        "/health", operation_id="health", response_model=signatures.result_model("HealthResponse", Health)
    )
    async def health() -> Response:
        """Says whether the graph answers, and which runs are live."""
        return await for_health.respond(live)

    @app.get("/", include_in_schema=False)
    async def start_page() -> Response:
        return RedirectResponse("docs")

    signatures.describe_inherited_fields(app.openapi()["components"]["schemas"])
    return Guard(app, host, token, OPEN_PATHS)


def _add_endpoint(router: APIRouter, method: Callable[..., Any]) -> None:
    """Adds a method's routes. They pass on only the fields that were sent, so the defaults are Python's."""
    name, signature, workers = method.__name__, signatures.of(method), Workers()

    async def get(request: Request, fields: Annotated[signature.query, Query()]) -> Response:  # type: ignore[name-defined]
        sent = request.query_params
        for each in sent:
            if len(sent.getlist(each)) > 1 and not isinstance(getattr(fields, each), list):
                return responses.of_error(UsageError(f"{each} takes one value, and was given several."))
        return await workers.respond(partial(method, **{each: getattr(fields, each) for each in sent}))

    async def post(fields: signature.body) -> Response:  # type: ignore[name-defined]
        return await workers.respond(partial(method, **fields.model_dump(exclude_unset=True)))

    handlers: dict[str, Callable[..., Any]] = {"get": get, "post": post}
    for verb, handler in handlers.items():
        router.add_api_route(
            f"/{name}",
            handler,
            methods=[verb],
            operation_id=f"{verb}_{name}",
            summary=signature.summary,
            description=signature.description,
            response_model=signature.result,
            response_description=signature.returns,
        )
