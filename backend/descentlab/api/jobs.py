"""Waits for a job: streams its progress, sends its answer, and ends it when the client leaves."""

import asyncio
import gzip
import zlib
from collections.abc import AsyncIterator, Iterable

from starlette.requests import Request
from starlette.responses import Response, StreamingResponse
from starlette.types import Receive

from descentlab.api.addresses import is_loopback
from descentlab.api.errors import EXPECTED, client_left, describe
from descentlab.api.log import log_crash
from descentlab.api.memory import PIECE_BYTES
from descentlab.api.startup import startup
from descentlab.api.workers.job import Job
from descentlab.schema.modelling import to_json

EVENT_STREAM = "text/event-stream"

_QUICK_SECONDS = 0.02  # Most work is over by then, and pays for no watching.
_PROGRESS_SECONDS = 0.1
_WORTH_COMPRESSING = 2_000  # Bytes.
_STREAM_HEADERS = {"Cache-Control": "no-store", "X-Accel-Buffering": "no"}
_GZIP_HEADERS = {"Content-Encoding": "gzip", "Vary": "Accept-Encoding"}


def _event(name: bytes, *data: bytes) -> list[bytes]:
    return [b"event: %b\ndata: " % name, *data, b"\n\n"]


def _progress(done: float) -> bytes:
    return b"".join(_event(b"progress", to_json({"done": round(min(max(done, 0.0), 1.0), 4)})))


def _wants_gzip(request: Request) -> bool:
    """Worth its time on a room's Wi-Fi, and never within one machine."""
    remote = request.client is not None and not is_loopback(request.client.host)
    return remote and "gzip" in request.headers.get("accept-encoding", "")


async def _in_turn(pieces: Iterable[bytes], compress: bool) -> AsyncIterator[bytes]:
    packer = zlib.compressobj(1, wbits=31)  # 31 asks for gzip's framing.
    for piece in pieces:
        yield packer.compress(piece) if compress else piece
        await asyncio.sleep(0)  # A fast reader would otherwise keep the loop to itself.
    if compress:
        yield packer.flush()


def _whole_response(request: Request, answer: list[bytes], status: int, streamed: bool) -> Response:
    pieces = [_progress(1), *_event(b"result", *answer)] if streamed else answer
    size, kind = sum(map(len, pieces)), EVENT_STREAM if streamed else "application/json"
    compress = size > _WORTH_COMPRESSING and _wants_gzip(request)
    headers = (_STREAM_HEADERS if streamed else {}) | (_GZIP_HEADERS if compress else {})
    if size > PIECE_BYTES:
        length = {} if compress else {"Content-Length": str(size)}
        return StreamingResponse(_in_turn(pieces, compress), status, headers | length, kind)
    body = b"".join(pieces)
    return Response(gzip.compress(body, 1) if compress else body, status, headers, kind)


async def _leave_once_gone(receive: Receive, job: Job) -> None:
    while (await receive())["type"] != "http.disconnect":
        pass
    job.clients -= 1
    if not job.clients:
        startup.pool.finish(job, client_left())


async def _events(job: Job) -> AsyncIterator[bytes]:
    done = 0.0
    while True:
        done = max(done, job.done)  # A job that begins again has nothing new to report until it catches up.
        yield _progress(done)
        if (await asyncio.wait([job.outcome], timeout=_PROGRESS_SECONDS))[0]:
            break
    try:
        last = _event(b"result", *job.outcome.result())
    except Exception as error:
        if not isinstance(error, EXPECTED):
            log_crash(error)
        status, detail = describe(error)
        last = _event(b"error", to_json({"status": status, "detail": detail}))
    async for piece in _in_turn(last, compress=False):
        yield piece


async def answer_of(request: Request, job: Job, status: int = 200) -> Response:
    """The job must have been submitted, and the request's body read. Several requests may share a job."""
    streamed = EVENT_STREAM in request.headers.get("accept", "")
    job.clients += 1
    await asyncio.wait([job.outcome], timeout=_QUICK_SECONDS)
    if not job.outcome.done():
        watching = asyncio.create_task(_leave_once_gone(request.receive, job))
        job.outcome.add_done_callback(lambda _: watching.cancel())
    while streamed and not job.outcome.done():
        if job.stage:  # Until it has been taken as long work, the status could still be 503.
            return StreamingResponse(_events(job), status, _STREAM_HEADERS, EVENT_STREAM)
        await asyncio.wait([job.outcome], timeout=_QUICK_SECONDS)
    return _whole_response(request, await asyncio.shield(job.outcome), status, streamed)
