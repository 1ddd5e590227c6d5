"""Waits for a job: streams its progress, sends its answer, and ends it when the client leaves."""

import asyncio
import gzip
import zlib
from collections.abc import AsyncIterator
from typing import Any

from starlette.requests import Request
from starlette.responses import Response, StreamingResponse
from starlette.types import Receive

from descentlab.api.addresses import is_loopback
from descentlab.api.envelope import at_end
from descentlab.api.errors import EXPECTED, client_left, describe
from descentlab.api.log import log_crash
from descentlab.api.memory import PIECE_BYTES, Buffer
from descentlab.api.startup import startup
from descentlab.api.workers.job import Job
from descentlab.schema.modelling import to_json

EVENT_STREAM = "text/event-stream"

_QUICK_SECONDS = 0.02  # Most work is over by then, and pays for no watching.
_PROGRESS_SECONDS = 0.1
_WORTH_COMPRESSING = 2_000  # Bytes.
_STREAM_HEADERS = {"Cache-Control": "no-store", "X-Accel-Buffering": "no"}
_GZIP_HEADERS = {"Content-Encoding": "gzip", "Vary": "Accept-Encoding"}


def _event(name: bytes, data: Buffer) -> list[Buffer]:
    return [b"event: %b\ndata: " % name, data, b"\n\n"]


def _progress(done: float) -> bytes:
    return b"".join(_event(b"progress", to_json({"done": round(min(max(done, 0.0), 1.0), 4)})))


def _wants_gzip(request: Request) -> bool:
    """Worth its time on a room's Wi-Fi, and never within one machine."""
    remote = request.client is not None and not is_loopback(request.client.host)
    return remote and "gzip" in request.headers.get("accept-encoding", "")


async def _in_pieces(parts: list[Buffer], compress: bool) -> AsyncIterator[bytes]:
    packer = zlib.compressobj(1, wbits=31)  # 31 asks for gzip's framing.
    for part in parts:
        for first in range(0, len(part), PIECE_BYTES):
            piece = part[first : first + PIECE_BYTES]
            yield packer.compress(piece) if compress else piece
            await asyncio.sleep(0)  # A fast reader would otherwise keep the loop to itself.
    if compress:
        yield packer.flush()


def _whole_response(request: Request, answer: Buffer, status: int, streamed: bool) -> Response:
    parts: list[Buffer] = [_progress(1), *_event(b"result", answer)] if streamed else [answer]
    size, kind = sum(map(len, parts)), EVENT_STREAM if streamed else "application/json"
    compress = size > _WORTH_COMPRESSING and _wants_gzip(request)
    headers = (_STREAM_HEADERS if streamed else {}) | (_GZIP_HEADERS if compress else {})
    if size > PIECE_BYTES:
        length = {} if compress else {"Content-Length": str(size)}
        return StreamingResponse(_in_pieces(parts, compress), status, headers | length, kind)
    body = b"".join(parts)
    return Response(gzip.compress(body, 1) if compress else body, status, headers, kind)


async def _until_gone(receive: Receive) -> None:
    while (await receive())["type"] != "http.disconnect":
        pass


def _leave(job: Job) -> None:
    job.clients -= 1
    if not job.clients:
        startup.pool.finish(job, client_left())
        job.close()


async def _is_done(job: Job, gone: "asyncio.Task[None]", seconds: float | None) -> bool:
    either: list[asyncio.Future[Any]] = [job.outcome, gone]
    await asyncio.wait(either, timeout=seconds, return_when=asyncio.FIRST_COMPLETED)
    if gone.done():
        raise client_left()
    return job.outcome.done()


async def _events(job: Job, gone: "asyncio.Task[None]") -> AsyncIterator[bytes]:
    done = job.done
    yield _progress(done)
    try:
        while not await _is_done(job, gone, _PROGRESS_SECONDS):
            done = max(done, job.done)  # A job that begins again has no news until it catches up.
            yield _progress(done)
        last = _event(b"result", job.outcome.result())
    except Exception as error:
        if not isinstance(error, EXPECTED):
            log_crash(error)
        status, detail = describe(error)
        last = _event(b"error", to_json({"status": status, "detail": detail}))
    async for piece in _in_pieces(last, compress=False):
        yield piece


async def answer_of(request: Request, job: Job, status: int = 200) -> Response:
    """The job must have been submitted, and the request's body read. Several requests may share a job."""
    streamed = EVENT_STREAM in request.headers.get("accept", "")
    job.clients += 1
    at_end(request).callback(_leave, job)
    if not (await asyncio.wait([job.outcome], timeout=_QUICK_SECONDS))[0]:
        gone = asyncio.create_task(_until_gone(request.receive))
        at_end(request).callback(gone.cancel)
        while not await _is_done(job, gone, _QUICK_SECONDS if streamed else None):
            if job.stage:  # Until it has been taken as long work, the status could still be 503.
                return StreamingResponse(_events(job, gone), status, _STREAM_HEADERS, EVENT_STREAM)
    return _whole_response(request, job.outcome.result(), status, streamed)
