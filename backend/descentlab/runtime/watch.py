"""How long work reports its progress, and learns that it should end."""

import math
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np

PROCESSORS = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Watch:
    """Long work calls `proceed` every few milliseconds, from the thread that the work began on.

    `listener` gets the share done. It may block to make the work wait, or raise to abandon it.
    """

    def __init__(self, seconds: float = math.inf, listener: Callable[[float], None] | None = None) -> None:
        self.deadline = time.monotonic() + seconds
        self.listener = listener
        self.thread_count = np.array([PROCESSORS], np.int64)  # In an array, for compiled code to read.
        self.done = 0.0
        self._reserve = 0.0

    @property
    def threads(self) -> int:
        """How many the work may use now. The listener may change it."""
        return self.thread_count.item()

    @threads.setter
    def threads(self, count: int) -> None:
        self.thread_count[0] = count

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
        return time.monotonic() + self._reserve < self.deadline

    def expect_steps_of(self, seconds: float) -> None:
        """The work then stops early enough for the step under way, and for judging its end."""
        self._reserve = max(self._reserve, 2 * seconds)

    @contextmanager
    def until(self, deadline: float) -> Iterator[None]:
        """Another deadline for a part of the work: an earlier one, or none for what must be finished."""
        before, self.deadline = self.deadline, deadline
        try:
            yield
        finally:
            self.deadline = before
