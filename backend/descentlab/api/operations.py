"""Turns an operation, `(request, context) -> answer`, into a route."""

import inspect
from collections.abc import Awaitable, Callable
from functools import cache, partial
from io import BytesIO
from typing import Annotated, Any, get_type_hints

from fastapi import APIRouter, Body
from fastapi.routing import APIRoute
from starlette.requests import Request
from starlette.responses import Response
from xxhash import xxh3_64_intdigest

from descentlab.api.bodies import json_body, parse_json
from descentlab.api.jobs import answer_of
from descentlab.api.startup import startup
from descentlab.api.workers.job import Job
from descentlab.api.workers.protocol import Work
from descentlab.operations.context import Context
from descentlab.schema.validation import validated

Handler = Callable[[Request], Awaitable[Response]]


def answer(operation: Callable[[Any, Context], Any], body: BytesIO, context: Context) -> Any:
    """In a worker."""
    return operation(validated(_request_type(operation), parse_json(body.getvalue())), context)


@cache
def _request_type(operation: Callable[[Any, Context], Any]) -> Any:
    return get_type_hints(operation)[next(iter(inspect.signature(operation).parameters))]


async def perform(request: Request, work: Work, body: BytesIO) -> Response:
    await startup.finished()
    job = Job(work, body, (work, xxh3_64_intdigest(body.getvalue())), len(body.getvalue()))
    startup.pool.submit(job)
    return await answer_of(request, job)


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
    work = partial(answer, operation)

    async def handler(request: Request) -> Response:
        return await perform(request, work, await json_body(request))

    examples: Any = {"example": {"value": example}} if example else None
    add_post(
        router,
        path,
        handler,
        Annotated[_request_type(operation), Body(openapi_examples=examples)],
        response_model=get_type_hints(operation)["return"],
        name=operation.__name__,
        summary=summary,
        description=inspect.getdoc(operation),
    )
