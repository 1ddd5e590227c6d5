"""Signs of life during long work, for someone who is watching."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from numba.core import event  # noqa: TID251 (Numba documents its Event API.)

from descentlab.messages import say

Listener = Callable[[float], None]
Progress = bool | Listener

_PATIENCE_SECONDS = 0.4
_REDRAW_SECONDS = 0.1
_BAR_WIDTH = 30


def _watched() -> bool:
    return bool(sys.stderr) and (sys.stderr.isatty() or "ipykernel" in sys.modules)


class _Bar:
    def __init__(self) -> None:
        self.began = time.monotonic()
        self.due = self.began + _PATIENCE_SECONDS
        self.width = 0

    def __call__(self, done: float) -> None:
        if (now := time.monotonic()) >= self.due:
            self.due = now + _REDRAW_SECONDS
            line = f"[{'#' * int(done * _BAR_WIDTH):{_BAR_WIDTH}}] {done:4.0%} {now - self.began:5.1f} s"
            self.width = len(line)
            print(f"\r{line}", end="", file=sys.stderr, flush=True)

    def erase(self) -> None:
        if self.width:
            print(f"\r{' ' * self.width}\r", end="", file=sys.stderr, flush=True)


@contextmanager
def reporting(progress: Progress) -> Iterator[Listener | None]:
    if callable(progress):
        yield progress
    elif progress and _watched():
        bar = _Bar()
        try:
            yield bar
        finally:
            bar.erase()
    else:
        yield None


class _CompileNotice(event.Listener):
    """Numba tells of each compilation, and not of a kernel that it loads from disk."""

    given = False

    def on_start(self, compilation: Any) -> None:
        ours = (compilation.data["dispatcher"].py_func.__module__ or "").startswith("descentlab.")
        if ours and not self.given and _watched():
            self.given = True
            print(f"\r{say('library.compiling')}", file=sys.stderr, flush=True)

    def on_end(self, compilation: Any) -> None: ...


def announce_compiling() -> None:
    event.register("numba:compile", _CompileNotice())
