"""Reads equal uploads once, however many students send them."""

import asyncio
import secrets
from collections.abc import Hashable
from functools import partial
from io import BytesIO
from typing import BinaryIO

import orjson
import xxhash
from cachetools import LRUCache

from descentlab.api.memory import PIECE_BYTES, Claim
from descentlab.api.settings import settings
from descentlab.api.startup import startup
from descentlab.api.workers.job import Job
from descentlab.messages import current_language
from descentlab.operations.context import Context
from descentlab.operations.datasets.datasets import upload
from descentlab.operations.datasets.models import DatasetSummary, Overrides
from descentlab.tables.storing.store import DatasetStore

_SEED = secrets.randbits(64)  # So that nobody can make a file that passes for another.
_reading: dict[Hashable, Job] = {}
_read: LRUCache[Hashable, tuple[bytes, str, Hashable]] = LRUCache(32)  # The answer, its id and its stamp.


def _upload(overrides: Overrides, file: BytesIO, context: Context) -> DatasetSummary:
    return upload(file, overrides, context)


def _digest(file: BinaryIO) -> bytes:
    digest = xxhash.xxh3_128(seed=_SEED)
    while piece := file.read(PIECE_BYTES):
        digest.update(piece)
    return digest.digest()


def _stamp(dataset: str) -> Hashable:
    return DatasetStore(settings().data_dir).stamp(dataset)


def _remember(key: Hashable, job: Job) -> None:
    del _reading[key]
    job.body.close()
    if not job.outcome.exception() and len(job.outcome.result()) == 1:
        (answer,) = job.outcome.result()
        dataset = orjson.loads(answer)["id"]
        if stamp := _stamp(dataset):
            _read[key] = answer, dataset, stamp


async def job_for(file: BinaryIO, overrides: Overrides, claim: Claim) -> Job:
    """A new job, one that is under way, or one that is done already. It closes the file."""
    key = await asyncio.to_thread(_digest, file), overrides.model_dump_json(), current_language()
    if key in _reading:
        file.close()
        return _reading[key]
    job = Job(partial(_upload, overrides), file, claim, key)
    answer, dataset, stamp = _read.get(key, (b"", "", None))
    if stamp and stamp == _stamp(dataset):  # Neither removed nor damaged since.
        file.close()
        job.outcome.set_result([answer])
        return job
    startup.pool.submit(job)
    _reading[key] = job
    job.outcome.add_done_callback(lambda _: _remember(key, job))
    return job
