"""Runs a request's work on a thread, streams its progress, and ends it when the client leaves."""

import asyncio
import gzip
from collections.abc import AsyncIterator, Callable, Hashable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from functools import cache
from typing import Any

from starlette.requests import Request
from starlette.responses import Response, StreamingResponse
from starlette.types import Receive

from descentlab.api.addresses import is_loopback
from descentlab.api.encoding import encoded
from descentlab.api.errors import EXPECTED, describe
from descentlab.api.log import log_crash
from descentlab.api.settings import settings
from descentlab.api.turns import Job, busy, turns
from descentlab.runtime.watch import Watch
from descentlab.schema.modelling import to_json

EVENT_STREAM = "text/event-stream"

_QUICK_SECONDS = 0.02  # Most work is over by then, and pays for no watching.
_PROGRESS_SECONDS = 0.1
_LIGHT_THREADS = 8
_WORTH_COMPRESSING = range(2_000, 4_000_000)  # Bytes. Beyond that, it would hold up a cancellation.
_STREAM_HEADERS = {"Cache-Control": "no-store", "X-Accel-Buffering": "no"}

_pending: set["asyncio.Future[Any]"] = set()


@cache
def _threads() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(settings().max_heavy_jobs + _LIGHT_THREADS, "job")


def _event(name: bytes, data: bytes, before: bytes = b"") -> bytes:
    return b"".join([before, b"event: ", name, b"\ndata: ", data, b"\n\n"])  # Only joining releases the GIL.


def _progress(done: float) -> bytes:
    return _event(b"progress", to_json({"done": round(min(max(float(done), 0.0), 1.0), 4)}))


def _wants_gzip(request: Request) -> bool:
    """Worth its time on a room's Wi-Fi, and never within one machine."""
    remote = request.client is not None and not is_loopback(request.client.host)
    return remote and "gzip" in request.headers.get("accept-encoding", "")


def _whole_response(answer: bytes, status: int, streamed: bool, compress: bool) -> Response:
    body = _event(b"result", answer, _progress(1)) if streamed else answer
    headers = dict(_STREAM_HEADERS) if streamed else {}
    if compress and len(body) in _WORTH_COMPRESSING:
        body = gzip.compress(body, 1)
        headers |= {"Content-Encoding": "gzip", "Vary": "Accept-Encoding"}
    return Response(body, status, headers, EVENT_STREAM if streamed else "application/json")


async def _cancel_once_gone(receive: Receive, job: Job) -> None:
    while (await receive())["type"] != "http.disconnect":
        pass
    job.cancel()


async def _events(job: Job, outcome: "asyncio.Future[tuple[bytes, Response]]") -> AsyncIterator[bytes]:
    try:
        while True:
            yield _progress(job.watch.done)
            if (await asyncio.wait([outcome], timeout=_PROGRESS_SECONDS))[0]:
                break
        yield _event(b"result", outcome.result()[0])
    except Exception as error:
        if not isinstance(error, EXPECTED):
            log_crash(error)
        status, detail = describe(error)
        yield _event(b"error", to_json({"status": status, "detail": detail}))
    finally:
        job.cancel()


def _settle(outcome: "asyncio.Future[Any]") -> None:
    _pending.discard(outcome)
    if not outcome.cancelled():
        outcome.exception()  # Counts as retrieved, in case the client is gone.


async def perform(
    request: Request,
    work: Callable[[Watch], Any],
    status: int = 200,
    bulky: bool = False,
    identity: Hashable = None,
    light: bool = True,
) -> Response:
    """Answers with what `work` returns. The request's body must have been read."""
    if len(_pending) >= settings().max_pending_jobs:
        raise busy()
    streamed = EVENT_STREAM in request.headers.get("accept", "")
    compress = _wants_gzip(request)

    def respond(watch: Watch) -> tuple[bytes, Response]:
        answer = work(watch)
        watch.proceed()  # Work that was long without saying so waits its turn now, which slows its client.
        answer = encoded(answer, watch)
        return answer, _whole_response(answer, status, streamed, compress)

    job = Job(turns(), bulky, identity, light)
    outcome = asyncio.get_running_loop().run_in_executor(_threads(), copy_context().run, job.run, respond)
    _pending.add(outcome)
    outcome.add_done_callback(_settle)

    await asyncio.wait([outcome], timeout=_QUICK_SECONDS)
    if not outcome.done():
        watching = asyncio.create_task(_cancel_once_gone(request.receive, job))
        outcome.add_done_callback(lambda _: watching.cancel())
    while streamed and not outcome.done():
        if job.heavy:  # Until the queue has taken it, the status could still be 503.
            return StreamingResponse(_events(job, outcome), status, _STREAM_HEADERS, EVENT_STREAM)
        await asyncio.wait([outcome], timeout=_QUICK_SECONDS)
    return (await outcome)[1]
