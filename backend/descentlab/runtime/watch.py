"""How long work reports its progress, and learns that it should end."""

import math
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import numpy as np

PROCESSORS = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
THREADS, DROPPABLE, ABANDONED = range(3)  # The places of `Watch.signals`, which compiled code reads.

T = TypeVar("T")


class Watch:
    """Long work calls `proceed` every few milliseconds, from the thread that the work began on.

    `listener` gets the share done. It may block to make the work wait, or raise to abandon it.
    """

    def __init__(self, seconds: float = math.inf, listener: Callable[[float], None] | None = None) -> None:
        self.deadline = time.monotonic() + seconds
        self.listener = listener
        self.signals = np.array([PROCESSORS, 0, 0], np.int64)
        self._abandoned: Callable[[], Exception] | None = None
        self.done = 0.0
        self.longest_step = 0.0  # Seconds, by estimate, that the work may go without calling `proceed`.

    @property
    def threads(self) -> int:
        """How many the work may use now. The listener may change it."""
        return self.signals.item(THREADS)

    @threads.setter
    def threads(self, count: int) -> None:
        self.signals[THREADS] = count

    @contextmanager
    def shared_by(self, workers: int) -> Iterator[None]:
        """While the work is on that many threads, each has its share of `threads`."""
        before, self.threads = self.threads, max(1, self.threads // workers)
        try:
            yield
        finally:
            self.threads = before

    def proceed(self, done: float | None = None) -> bool:
        """False once time is up: the work then answers with what it has. None means no new progress."""
        if done is not None:
            self.done = done
        if self.listener:
            self.listener(self.done)
        return time.monotonic() < self.deadline

    def abandon(self, error: Callable[[], Exception]) -> None:
        """From any thread: nobody wants the result, so a `droppable` kernel may stop in mid-pass."""
        self._abandoned = error
        self.signals[ABANDONED] = 1

    @property
    def is_abandoned(self) -> bool:
        return self._abandoned is not None

    def droppable(self, kernel: Callable[..., T], *arguments: Any) -> T:
        """Calls the kernel. If it may have skipped work, this raises, so that nothing keeps its output."""
        self.signals[DROPPABLE] = 1
        try:
            result = kernel(*arguments)
        finally:
            self.signals[DROPPABLE] = 0
        if self._abandoned:
            raise self._abandoned()
        return result

    def expect_steps_of(self, seconds: float) -> None:
        """Lets the listener make the work wait before such a step, since it can't during one."""
        self.longest_step = max(self.longest_step, seconds)
        self.proceed()

    @contextmanager
    def until(self, deadline: float) -> Iterator[None]:
        """Another deadline for a part of the work: an earlier one, or none for what must be finished."""
        before, self.deadline = self.deadline, deadline
        try:
            yield
        finally:
            self.deadline = before
