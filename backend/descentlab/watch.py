"""How long work reports its progress, and learns that it should end."""

import math
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_PROCESSORS = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Watch:
    """Long work calls `proceed` every few milliseconds, from the thread that the work began on.

    `listener` gets the share done. It may block to make the work wait, or raise to abandon it.
    """

    def __init__(self, seconds: float = math.inf, listener: Callable[[float], None] | None = None) -> None:
        self.deadline = time.monotonic() + seconds
        self.listener = listener
        self.threads = _PROCESSORS  # How many the work may use now. The listener may change it.
        self.done = 0.0

    def proceed(self, done: float | None = None) -> bool:
        """False once time is up: the work then answers with what it has. None means no new progress."""
        if done is not None:
            self.done = done
        if self.listener:
            self.listener(self.done)
        return time.monotonic() < self.deadline

    @contextmanager
    def until(self, deadline: float) -> Iterator[None]:
        """Another deadline for a part of the work: an earlier one, or none for what must be finished."""
        before, self.deadline = self.deadline, deadline
        try:
            yield
        finally:
            self.deadline = before
