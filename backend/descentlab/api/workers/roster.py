"""Keeps enough workers ready, and their memory within the budget."""

import asyncio
import time
from collections.abc import Callable, Iterator

from descentlab.api.log import log_crash
from descentlab.api.memory import Claim
from descentlab.api.workers.worker import Worker
from descentlab.runtime.limits import limits

_IDLE_SECONDS = 120  # Then a worker that is one too many, or holds much memory, is ended.
_MUCH_MEMORY = 0.02  # Of the budget.
_RETRY_SECONDS = 5


class Roster:
    """`on_ready` is called whenever a worker has become free."""

    def __init__(self, on_ready: Callable[[], None]) -> None:
        self.busy: set[Worker] = set()
        self.is_failing = False  # The last worker couldn't be started.
        self._idle: list[Worker] = []
        self._starting: set[asyncio.Task[None]] = set()
        self._on_ready = on_ready

    async def start(self, count: int) -> None:
        self._idle = await asyncio.gather(*(Worker.started() for _ in range(count)))

    def stop(self) -> None:
        for task in self._starting:
            task.cancel()
        for worker in (*self._idle, *self.busy):
            worker.end()

    def take(self) -> Worker | None:
        """The one that worked last, whose caches are the warmest."""
        while self._idle:
            worker = self._idle.pop()
            if not worker.has_ended:
                self.busy.add(worker)
                return worker
        return None

    def give_back(self, worker: Worker) -> None:
        self.busy.remove(worker)
        worker.idle_since = time.monotonic()
        self._idle.append(worker)
        self._on_ready()

    def keep(self, count: int) -> None:
        self._idle = [worker for worker in self._idle if not worker.has_ended]
        surplus = len(self._idle) + len(self.busy) + len(self._starting) - count
        for worker in self._idle:
            if time.monotonic() - worker.idle_since > _IDLE_SECONDS and (surplus > 0 or _holds_much(worker)):
                worker.end()
                surplus -= 1
        for _ in range(-surplus):
            task = asyncio.create_task(self._start_one())
            self._starting.add(task)
            task.add_done_callback(self._starting.discard)

    async def _start_one(self) -> None:
        try:
            worker = await Worker.started()
        except Exception as error:
            log_crash(error)
            self.is_failing = True
            await asyncio.sleep(_RETRY_SECONDS)
        else:
            self.is_failing = False
            self._idle.insert(0, worker)
            self._on_ready()

    def end_over_budget(self) -> Iterator[Worker]:
        """Ends idle workers for their caches first, and then those with the newest of the large tasks."""
        workers = [worker for worker in (*self._idle, *self.busy) if not worker.has_ended]
        for worker in workers:
            worker.measure_memory()
        while (held := sum(each.held_bytes for each in workers)) + Claim.total > limits().max_working_bytes:
            hoarding = [each for each in workers if each not in self.busy and _holds_much(each)]
            large = [each for each in workers if each.held_bytes * len(workers) >= held]
            worker = hoarding[0] if hoarding else max(large, key=lambda each: each.busy_since)
            workers.remove(worker)
            worker.end()
            yield worker


def _holds_much(worker: Worker) -> bool:
    return worker.held_bytes > _MUCH_MEMORY * limits().max_working_bytes
