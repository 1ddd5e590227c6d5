"""Reads equal uploads once, however many students send them."""

import asyncio
import hashlib
import os
import secrets
from collections.abc import Hashable
from contextlib import ExitStack
from functools import partial
from io import BytesIO
from typing import BinaryIO, NamedTuple

import orjson
import xxhash
from cachetools import LRUCache
from python_multipart.multipart import File

from descentlab.api.settings import settings
from descentlab.api.startup import startup
from descentlab.api.workers.job import Job
from descentlab.messages import current_language
from descentlab.operations.context import Context
from descentlab.operations.datasets.datasets import upload
from descentlab.operations.datasets.models import DatasetSummary, Overrides
from descentlab.tables.storing.store import DatasetStore


class _Stored(NamedTuple):
    answer: bytes
    dataset: str
    stamp: Hashable


_WINDOWS_FLAGS = getattr(os, "O_TEMPORARY", 0) | getattr(os, "O_BINARY", 0)
_SEED = secrets.randbits(64)  # So that nobody can make a file that passes for another.
_reading: dict[Hashable, Job] = {}
_read: LRUCache[Hashable, _Stored] = LRUCache(64)


def _upload(overrides: Overrides, path: BytesIO, context: Context) -> DatasetSummary:
    """In a worker. Windows opens a temporary file a second time only if it is said to be one."""
    descriptor = os.open(path.getvalue(), os.O_RDONLY | _WINDOWS_FLAGS)
    return upload(open(descriptor, "rb"), overrides, context)


def _digest(file: BinaryIO) -> bytes:
    file.seek(0)
    return hashlib.file_digest(file, partial(xxhash.xxh3_128, seed=_SEED)).digest()  # type: ignore[call-overload]


def _stamp(dataset: str) -> Hashable:
    return DatasetStore(settings().data_dir).stamp(dataset)


def _remember(key: Hashable, job: Job) -> None:
    if _reading.get(key) is job:
        del _reading[key]
    if not job.outcome.exception() and isinstance(answer := job.outcome.result(), bytes):  # A small one.
        dataset = orjson.loads(answer)["id"]
        if stamp := _stamp(dataset):
            _read[key] = _Stored(answer, dataset, stamp)


async def job_for(file: File, overrides: Overrides, holding: ExitStack) -> Job:
    """A job that is under way or done, or else a new one, which takes the file over from `holding`."""
    digest = await asyncio.to_thread(_digest, file.file_object)
    key = digest, overrides.model_dump_json(), current_language()
    if key in _reading and not _reading[key].outcome.done():
        return _reading[key]
    job = Job(partial(_upload, overrides), BytesIO(file.actual_file_name or b""), key, file.size)
    stored = _read.get(key)
    if stored and stored.stamp == _stamp(stored.dataset):  # Neither removed nor damaged since.
        job.outcome.set_result(stored.answer)
        return job
    startup.pool.submit(job)
    job.holding.push(holding.pop_all())
    _reading[key] = job
    job.outcome.add_done_callback(lambda _: _remember(key, job))
    return job
