"""Reads a request's body, within its limit."""

import asyncio
from io import BytesIO
from typing import Any

import orjson
from starlette.requests import Request
from starlette.types import Message

from descentlab.api.envelope import at_end
from descentlab.api.errors import Refusal
from descentlab.api.memory import Claim
from descentlab.api.settings import settings
from descentlab.messages.errors import InputError, TooLargeError
from descentlab.runtime.encodings import as_utf8
from descentlab.runtime.limits import MEGABYTE, limits

_MOST_OBJECTS = 20_000  # Three bytes of `{},` can become a model of 700. No real request has a hundred.


def limited(request: Request, limit: int, key: str, allowance: int = 0) -> Request:
    """The same request, whose body raises the sentence `key` once it is known to pass `limit` bytes."""
    declared = int(request.headers.get("content-length", 0))
    received = 0

    def check(size: int) -> None:
        if size > limit + allowance:
            raise TooLargeError(key, megabytes=limit / MEGABYTE)

    async def receive() -> Message:
        nonlocal received
        try:
            async with asyncio.timeout(settings().stall_seconds):
                message = await request.receive()
        except TimeoutError:
            raise Refusal(408, "server.body_stalled") from None
        received += len(message.get("body", b""))
        check(received)
        return message

    check(declared)
    return Request(request.scope, receive)


async def json_body(request: Request) -> BytesIO:
    body, claim = at_end(request).enter_context(BytesIO()), Claim()
    at_end(request).callback(claim.close)
    async for piece in limited(request, limits().max_body_bytes, "server.body_too_large").stream():
        claim.grow(body.write(piece))
    return body


def parse_json(body: bytes) -> Any:
    """orjson refuses NaN, 1e999, lone surrogates, bytes that aren't UTF-8 and very deep nesting."""
    body = as_utf8(body)
    if body.count(b"{") > _MOST_OBJECTS:
        raise InputError("validation.too_many_objects", limit=_MOST_OBJECTS)
    # Millions of lists keep the garbage collector busy for seconds. Paths have one a point.
    most_lists = limits().max_runs * limits().max_points + _MOST_OBJECTS
    if body.count(b"[") > most_lists:
        raise InputError("validation.too_many_lists", limit=most_lists)
    try:
        return orjson.loads(body)
    except orjson.JSONDecodeError as error:
        raise InputError("validation.json_invalid", line=error.lineno, column=error.colno) from None
