"""Gives jobs to workers, with no estimate of what each will cost.

A job starts in the quick stage. One that outlasts its stage moves on to the next, and leaves its place
to the jobs behind it. Where the next stage is full, the job is dropped, to begin again when its turn there
comes. So small requests never wait for long ones, and only a few processes are needed.
"""

import asyncio
import math
import time
from bisect import insort
from collections import deque
from collections.abc import Coroutine, Hashable
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import pairwise
from operator import attrgetter
from typing import Any

from cachetools import TTLCache

from descentlab.api.errors import Described, Refusal, busy, client_left
from descentlab.api.log import log, log_crash
from descentlab.api.memory import Buffer
from descentlab.api.settings import settings
from descentlab.api.workers.job import Job
from descentlab.api.workers.roster import Roster
from descentlab.api.workers.worker import Worker
from descentlab.runtime.limits import MEGABYTE, limits

_QUICK_SECONDS, _MEDIUM_SECONDS = 0.03, 1.0  # Processor time, so that a crowded machine makes no job long.
_PATIENCE = 25  # A job that waits for something, such as a disk, moves on after this many times as long.
_TICK_SECONDS = 0.02
_SHARE_IN_A_RUSH = 0.1  # Of a core, for all long work, while quick jobs queue up.
_MOST_OVERDRAWN = 0.5
_IDLE_TICK_SECONDS = 5.0
_LATEST_SECONDS = 0.8  # Past the time limit, a job is ended whatever it is doing.
_LONG_INPUT = 2 * MEGABYTE  # Reading it would outlast the quick stage.
_REMEMBER_SECONDS = 10
_ARRIVAL = attrgetter("arrived")


@dataclass
class Stage:
    seconds: float
    places: int
    running: deque[Job] = field(default_factory=deque)
    waiting: deque[Job] = field(default_factory=deque)

    def __len__(self) -> int:
        return len(self.running) + len(self.waiting)

    def is_outlasted_by(self, job: Job) -> bool:
        """One whose time is up stays where it is, to finish its answer."""
        assert job.worker
        elapsed = time.monotonic() - job.worker.busy_since
        if elapsed <= self.seconds or job.worker.control.time_is_up:
            return False
        return elapsed > _PATIENCE * self.seconds or job.worker.cpu_seconds() > self.seconds


class Pool:
    def __init__(self) -> None:
        width = settings().workers
        self.stages = (
            Stage(_QUICK_SECONDS, width),
            Stage(_MEDIUM_SECONDS, max(3, width)),  # One click on a large table asks for three answers.
            Stage(math.inf, max(2, width // 2)),
        )
        self.roster = Roster(self._dispatch)
        self._most_workers = width + sum(stage.places for stage in self.stages)
        self._closing_time = math.inf
        self._quick_jobs_begun = 0
        self._overdrawn = 0.0  # Seconds of a core.
        self._refused: TTLCache[Hashable, bool] = TTLCache(1_024, _REMEMBER_SECONDS)
        self._has_work = asyncio.Event()
        self._tasks: set[asyncio.Task[None]] = set()

    async def start(self) -> None:
        """Returns once the first workers are ready."""
        await self.roster.start(self._wanted())
        self._in_background(self._supervise())

    def stop(self) -> None:
        for task in self._tasks:
            task.cancel()
        self.roster.stop()

    def close_within(self, seconds: float) -> None:
        """Brings every job's time limit forward, so that each answers with what it has."""
        self._closing_time = min(self._closing_time, time.monotonic() + seconds)

    def submit(self, job: Job) -> None:
        job.stage = int(job.input_bytes > _LONG_INPUT)
        # A room full of retries would otherwise use up the quick stage on being found long again.
        is_refused = self._has_no_room_for_long() and (job.stage or job.identity in self._refused)
        if is_refused or sum(map(len, self.stages)) >= settings().max_pending_jobs:
            raise busy()
        self.stages[job.stage].waiting.append(job)
        self._has_work.set()
        self._dispatch()

    def finish(self, job: Job, outcome: Buffer | Exception) -> None:
        """The one way out for a job: answered, refused, or left by its client."""
        if job.outcome.done():
            return
        self._take_out(job)
        if isinstance(outcome, Exception):
            job.outcome.set_exception(outcome)
        else:
            job.outcome.set_result(outcome)

    def _in_background(self, coroutine: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(coroutine)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    def _has_no_room_for_long(self) -> bool:
        return sum(map(len, self.stages[1:])) >= settings().max_heavy_jobs

    def _take_out(self, job: Job) -> None:
        stage, worker = self.stages[job.stage], job.worker
        (stage.running if worker else stage.waiting).remove(job)
        if worker:
            worker.drop_task()
        job.worker, job.began = None, math.inf

    def _running(self) -> list[Job]:
        return [job for stage in self.stages for job in stage.running]

    def _dispatch(self) -> None:
        for stage in self.stages:
            while stage.waiting and len(stage.running) < stage.places and (worker := self.roster.take()):
                job = stage.waiting.popleft()
                stage.running.append(job)
                self._quick_jobs_begun += job.stage == 0
                job.worker, job.began = worker, time.monotonic()
                must_wait = job.stage and (len(self.roster.busy) > 1 or self._quick_jobs_begun)
                worker.begin_task(0 if must_wait else max(1, settings().cores // len(self.roster.busy)))
                self._in_background(self._attend(worker, job))

    async def _attend(self, worker: Worker, job: Job) -> None:
        outcome: Buffer | Exception
        try:
            outcome = await self._exchange(worker, job)
        except Exception as error:  # It has died, or a message was broken off.
            worker.end()
            outcome = error
        if job.worker is worker:
            self.finish(job, outcome)
        self.roster.give_back(worker)

    async def _exchange(self, worker: Worker, job: Job) -> Buffer | Exception:
        reply = await worker.ask(job.task(), job.body.getvalue())
        if reply.crash_report:
            log.error(reply.crash_report)
        if reply.failure:
            return job.blamed(Described(*reply.failure))
        try:
            if job.worker is not worker:
                raise client_left()
            job.claim.grow(reply.size)
        except Refusal as refusal:
            await worker.skip(reply.size)
            return refusal
        return await worker.read(reply.size)

    async def _supervise(self) -> None:
        while True:
            if not (self.roster.busy or any(self.stages)):
                self._has_work.clear()
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._has_work.wait(), _IDLE_TICK_SECONDS)
            began = time.monotonic()
            await asyncio.sleep(_TICK_SECONDS)
            try:
                self._keep_time()
                self._move_on()
                self._keep_to_memory()
                self.roster.keep(self._wanted())
                self._dispatch()
                self._share_cores(time.monotonic() - began)
            except Exception as error:  # Without supervision, no limit would hold.
                log_crash(error)

    def _keep_time(self) -> None:
        now = time.monotonic()
        for job in [job for stage in self.stages for job in (*stage.running, *stage.waiting)]:
            job.deadline = min(job.deadline, self._closing_time)
            if now < job.time_to_stop:
                continue
            if not job.worker:
                self.finish(job, busy())
            elif now > job.deadline + _LATEST_SECONDS:
                job.worker.end()
                self.finish(job, job.too_slow())
            else:
                job.worker.control.time_is_up = True
        for worker in self.roster.busy:
            if now > worker.end_by:
                worker.end()

    def _move_on(self) -> None:
        for stage, following in pairwise(self.stages):
            for job in [job for job in stage.running if stage.is_outlasted_by(job)]:
                if job.stage == 0:  # Those that came with it are likely long too, so the newest go first.
                    stage.waiting = deque(sorted(stage.waiting, key=_ARRIVAL, reverse=True))
                if job.stage == 0 and self._has_no_room_for_long():
                    self._refused[job.identity] = True
                    self.finish(job, busy())
                    continue
                if len(following) < following.places:
                    stage.running.remove(job)
                    following.running.append(job)
                else:
                    self._take_out(job)
                    insort(following.waiting, job, key=_ARRIVAL)
                job.stage += 1

    def _share_cores(self, since_last: float) -> None:
        """Long jobs take turns on the cores that quick ones leave, and few while those queue up."""
        quick, *longer = self.stages
        workers = [job.worker for stage in longer for job in stage.running if job.worker]
        spare = max(1, settings().cores - min(quick.places, self._quick_jobs_begun))
        self._quick_jobs_begun = 0
        # Long work can't pause at any moment, so what it takes beyond its share is made up for afterwards.
        working = sum(not worker.control.is_paused for worker in workers)
        share = _SHARE_IN_A_RUSH if quick.waiting else spare + working
        self._overdrawn = min(max(self._overdrawn + (working - share) * since_last, 0.0), _MOST_OVERDRAWN)
        if self._overdrawn:
            spare = 0
        for job in self._running():
            if job.worker and job.worker.control.is_paused:
                job.began += since_last
        spare -= sum(worker.is_overrunning() for worker in workers)
        workers.sort(key=lambda worker: worker.last_turn)
        for place, worker in enumerate(workers):
            has_turn = place < spare or worker.control.time_is_up
            worker.allow(max(1, spare // len(workers)) if has_turn else 0)

    def _keep_to_memory(self) -> None:
        for worker in self.roster.end_over_budget():
            # Nearly all of the budget, since the other workers always hold a little.
            is_too_large = worker.held_bytes - worker.held_before > 0.9 * limits().max_working_bytes
            for job in self._running():
                if job.worker is worker:
                    self.finish(job, Refusal(413, "server.out_of_memory") if is_too_large else busy())

    def _wanted(self) -> int:
        """Enough for the long jobs, and one more than the quick stage needs, since starting takes time."""
        quick, *longer = self.stages
        for_long = sum(min(len(stage), stage.places) for stage in longer)
        dropping = len(self.roster.busy) - len(self._running())
        return min(self._most_workers, quick.places + 1 + for_long + dropping)
