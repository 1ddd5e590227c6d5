"""Shares the processor between requests, with no estimate of what each will cost.

Every job starts light. One that is still running a few milliseconds later is heavy: from
then on it runs only in its turns, which leave a core to the light jobs whenever there are many of those.
It also gives way to them wherever it reports progress, since a core is of no use without the GIL.
"""

import math
import threading
import time
from collections import deque
from collections.abc import Callable, Hashable
from functools import cache
from typing import TypeVar

from cachetools import TTLCache

from descentlab.api.errors import CLIENT_LEFT, RETRY_SECONDS, Refusal
from descentlab.api.settings import settings
from descentlab.runtime.limits import limits
from descentlab.runtime.watch import Watch

T = TypeVar("T")

LIGHT_CPU_SECONDS = 0.01  # Processor time, so that a small job isn't made heavy by a crowded machine.
LIGHT_SECONDS = 0.5  # For a job whose own thread only waits for others.
ENTRY_SECONDS = 0.02  # How long a light job may hold up the next.
TURN_SECONDS = 0.05
HEAD_START_SECONDS = 1.0  # A newcomer, which may be nearly done, passes jobs that have waited for less.
LAPSE_SECONDS = 5.0  # A job that doesn't come back from its turn stops holding up the others.
CROWD, CROWD_SECONDS = 80, 1.0  # This many light jobs within this time are a crowd. It outlasts a stall.
REMEMBER_SECONDS = 10
PATIENCE = 4  # A heavy job gives way for at most this many times as long as it has just worked.
LONGEST_REST_SECONDS = 1.0
GLANCE_SECONDS = 0.0005


def busy() -> Refusal:
    return Refusal(503, "server.busy", retry_after=RETRY_SECONDS)


def _client_left() -> Refusal:
    return Refusal(CLIENT_LEFT, "server.client_left")


class Entrance:
    """Lets light jobs in one after another.

    They are mostly Python, so a backlog of them side by side would spend more on passing the GIL around
    than on its work, and never clear.
    """

    def __init__(self) -> None:
        self._door = threading.Lock()
        self._last_done = threading.Event()
        self._last_entered = -math.inf

    def enter(self, done: threading.Event) -> None:
        """Blocks until the job before has set its `done`, or has had its time."""
        with self._door:
            self._last_done.wait(max(0.0, self._last_entered + ENTRY_SECONDS - time.monotonic()))
            self._last_done, self._last_entered = done, time.monotonic()


class Turns:
    """The bounded queue of heavy jobs."""

    def __init__(self, cores: int, capacity: int) -> None:
        self.cores = cores
        self.capacity = capacity
        self.closing_time = math.inf
        self.entrance = Entrance()
        self.light: set[Job] = set()  # Queued or running.
        self._changed = threading.Condition()
        self._waiting: dict[Job, float] = {}  # When each is due.
        self._running: dict[Job, float] = {}  # When each turn began.
        self._light_ends = deque([-math.inf] * CROWD, maxlen=CROWD)
        self._refused: TTLCache[int, bool] = TTLCache(1_024, REMEMBER_SECONDS)

    def _admitted(self) -> int:
        return len(self._running) + len(self._waiting)

    def refuse_if_known_heavy(self, identity: Hashable) -> None:
        """A room full of retries would otherwise use up the processor on being found heavy again."""
        if identity is not None and self._admitted() >= self.capacity:
            with self._changed:
                if hash(identity) in self._refused:
                    raise busy()

    def _is_crowded(self) -> bool:
        return len(self.light) > 1 or time.monotonic() - self._light_ends[0] < CROWD_SECONDS

    def _spare_cores(self) -> int:
        return max(1, self.cores - self._is_crowded())

    def threads(self, heavy: bool) -> int:
        if not (heavy or self._admitted() or len(self.light) > 1):
            return self.cores  # However quickly light jobs follow each other, they run one at a time.
        return max(1, self._spare_cores() // max(1, self._admitted()))

    def _is_next(self, job: "Job") -> bool:
        lapsed = time.monotonic() - LAPSE_SECONDS
        taken = sum(began > lapsed for began in self._running.values())
        return taken < self._spare_cores() and min(self._waiting, key=self._waiting.__getitem__) is job

    def take(self, job: "Job") -> None:
        """Ends the job's turn, if it has one, and blocks until its next or until it is cancelled."""
        with self._changed:
            returning = self._running.pop(job, None) is not None
            if not returning and self._admitted() >= self.capacity:
                self._refused[hash(job.identity)] = True
                raise busy()
            job.heavy = True
            self._waiting[job] = time.monotonic() + returning * HEAD_START_SECONDS
            self._changed.notify_all()
            while not (job.cancelled or self._is_next(job)):
                self._changed.wait(1.0)
            del self._waiting[job]
            self._running[job] = time.monotonic()
            self._changed.notify_all()

    def give_way(self, seconds: float, to_crowd: bool) -> None:
        """Waits at most this long for the light jobs to be done and, if `to_crowd`, for no more to come."""
        until = time.monotonic() + seconds
        while (self.light or (to_crowd and self._is_crowded())) and time.monotonic() < until:
            time.sleep(GLANCE_SECONDS)

    def leave(self, job: "Job") -> None:
        if not job.heavy:
            self._light_ends.append(time.monotonic())
            return
        with self._changed:
            del self._running[job]
            self._changed.notify_all()

    def wake(self) -> None:
        with self._changed:
            self._changed.notify_all()

    def close_within(self, seconds: float) -> None:
        """Brings every job's time limit forward, so that each answers with what it has."""
        self.closing_time = min(self.closing_time, time.monotonic() + seconds)


class Job:
    """One request's work. A `bulky` one needs much memory, so it waits to start and then keeps its turn.

    `identity` is equal for equal requests. One that isn't `light` is heavy from the start.
    """

    def __init__(
        self, turns: Turns, bulky: bool = False, identity: Hashable = None, light: bool = True
    ) -> None:
        turns.refuse_if_known_heavy(identity)
        self.identity = identity
        self.turns = turns
        self.bulky = bulky
        self._large = not light
        self.heavy = False
        self.watch = Watch(limits().max_seconds, self._pace)
        self._no_longer_light = threading.Event()
        self._free_until = self._free_until_cpu = -math.inf
        self._resumed = time.monotonic()  # The wait at the entrance counts: it tells of a backlog.
        if light and not bulky:
            turns.light.add(self)

    def run(self, work: Callable[[Watch], T]) -> T:
        if self in self.turns.light:
            self.turns.entrance.enter(self._no_longer_light)
            self._free_until = time.monotonic() + LIGHT_SECONDS
            self._free_until_cpu = time.thread_time() + LIGHT_CPU_SECONDS
        self.watch.threads = self.turns.threads(self.heavy)
        try:
            self._pace(0.0)
            return work(self.watch)
        finally:
            self._stop_being_light()
            self.turns.leave(self)
            self.watch.listener = None  # Breaks the cycle, so that memory is freed at once.

    @property
    def cancelled(self) -> bool:
        return self.watch.is_abandoned

    def cancel(self) -> None:
        self.watch.abandon(_client_left)
        self.turns.wake()

    def _stop_being_light(self) -> None:
        self.turns.light.discard(self)
        self._no_longer_light.set()

    def _pace(self, _done: float) -> None:
        now = time.monotonic()
        is_due = now > self._free_until or time.thread_time() + self.watch.longest_step > self._free_until_cpu
        if is_due:
            self._stop_being_light()
        if is_due or self.heavy:  # Before the turn is handed on, or the next job would take the GIL instead.
            worked = now - self._resumed
            # Reading a large body stops every other request, so in a crowd such stops are spaced out.
            stopped_all = self._large and self.heavy and worked > TURN_SECONDS
            self.turns.give_way(min(PATIENCE * worked, LONGEST_REST_SECONDS), stopped_all)
        if is_due:
            self.turns.take(self)
            self._free_until = math.inf if self.bulky else time.monotonic() + TURN_SECONDS
            self._free_until_cpu = math.inf
            self.watch.threads = self.turns.threads(self.heavy)
        if self.heavy:
            self._resumed = time.monotonic()
        if self.cancelled:
            raise _client_left()
        if self.turns.closing_time < self.watch.deadline < math.inf:  # Infinite while it writes its answer.
            self.watch.deadline = self.turns.closing_time


@cache
def turns() -> Turns:
    return Turns(max(1, settings().cores // settings().workers), settings().max_heavy_jobs)
