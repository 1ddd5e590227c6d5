"""Turns an operation, `(request, context) -> answer`, into a route."""

import inspect
from collections.abc import Awaitable, Callable
from functools import cache
from typing import Annotated, Any, get_type_hints

from fastapi import APIRouter, Body
from fastapi.routing import APIRoute
from starlette.requests import Request
from starlette.responses import Response

from descentlab.api.bodies import limited, parse_json
from descentlab.api.jobs import perform
from descentlab.api.settings import settings
from descentlab.api.startup import startup
from descentlab.operations.context import Context
from descentlab.runtime.limits import limits
from descentlab.runtime.watch import Watch
from descentlab.schema.validation import validated
from descentlab.tables.storing.store import DatasetStore

Handler = Callable[[Request], Awaitable[Response]]

_LIGHT_BYTES = 1 << 19  # Reading more takes a light job's time in one piece.


@cache
def dataset_store() -> DatasetStore:
    return DatasetStore(settings().data_dir)


def add_post(router: APIRouter, path: str, handler: Handler, body: Any, **description: Any) -> None:
    """Adds a route that reads its own body, whose type `body` is for the OpenAPI document alone."""

    class Route(APIRoute):
        def get_route_handler(self) -> Any:
            return handler

    def endpoint(body: Any) -> None: ...

    endpoint.__annotations__["body"] = body
    router.add_api_route(path, endpoint, methods=["POST"], route_class_override=Route, **description)


def expose(
    router: APIRouter,
    path: str,
    operation: Callable[[Any, Context], Any],
    summary: str,
    example: dict[str, Any] | None = None,
) -> None:
    """The operation's annotations, name and docstring describe the route. `example` must run."""
    types = get_type_hints(operation)
    request_type = types[next(iter(inspect.signature(operation).parameters))]

    async def handler(request: Request) -> Response:
        body = await limited(request, limits().max_body_bytes, "server.body_too_large").body()

        def work(watch: Watch) -> Any:
            given = parse_json(body)
            watch.proceed()
            asked = validated(request_type, given)
            del given  # Inline data would be held twice for the whole run.
            watch.proceed()
            return operation(asked, Context(dataset_store(), watch))

        await startup.finished()
        return await perform(request, work, identity=(path, body), light=len(body) <= _LIGHT_BYTES)

    examples: Any = {"example": {"value": example}} if example else None
    add_post(
        router,
        path,
        handler,
        Annotated[request_type, Body(openapi_examples=examples)],
        response_model=types["return"],
        name=operation.__name__,
        summary=summary,
        description=inspect.getdoc(operation),
    )
