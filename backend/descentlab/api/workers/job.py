"""One request's work, from its arrival to its answer."""

import asyncio
import math
import time
from collections.abc import Hashable
from contextlib import ExitStack
from io import BytesIO
from mmap import mmap

from descentlab.api.errors import Refusal, busy
from descentlab.api.memory import Buffer, Claim
from descentlab.api.workers.protocol import Task, Work
from descentlab.api.workers.worker import Worker
from descentlab.messages import current_language
from descentlab.runtime.limits import limits

_SHARE_FOR_JUDGING = 0.05  # Of the time limit: the work stops this much earlier, to finish its answer.
_FAIR_SHARE = 0.75  # A job that could work for less of its time can't be blamed for being late.


class Job:
    """`identity` is equal for equal requests. `outcome` gets the answer's JSON, or the failure."""

    def __init__(self, work: Work, body: BytesIO, identity: Hashable, input_bytes: int) -> None:
        self.work, self.body, self.identity = work, body, identity
        self.claim = Claim()  # For its answer.
        self.input_bytes = input_bytes
        self.holding = ExitStack()
        self.language = current_language()
        self.arrived = time.monotonic()
        self.deadline = self.arrived + limits().max_seconds
        self.stage = 0
        self.worker: Worker | None = None
        self.began = math.inf  # Its present try, put off by the time that it has been paused.
        self.clients = 0
        self.outcome: asyncio.Future[Buffer] = asyncio.get_running_loop().create_future()

    @property
    def time_to_stop(self) -> float:
        return self.deadline - _SHARE_FOR_JUDGING * (self.deadline - self.arrived)

    @property
    def done(self) -> float:
        return self.worker.control.done if self.worker else 0.0

    def close(self) -> None:
        """Once it has its outcome, and nobody needs that any more."""
        self.holding.close()
        self.claim.close()
        if not self.outcome.exception() and isinstance(answer := self.outcome.result(), mmap):
            answer.close()

    def task(self) -> Task:
        return Task(self.work, self.language, self.time_to_stop - time.monotonic(), len(self.body.getvalue()))

    def blamed(self, error: Exception) -> Exception:
        """The error, unless it may come of running out of time that others took."""
        was_held_up = self.deadline - self.began < _FAIR_SHARE * limits().max_seconds
        return busy() if was_held_up and time.monotonic() >= self.time_to_stop else error

    def too_slow(self) -> Exception:
        return self.blamed(Refusal(413, "server.too_slow", seconds=limits().max_seconds))
