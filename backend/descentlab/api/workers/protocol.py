"""What the server and a worker tell each other.

A message on their socket is its length, a pickled `Task` or `Reply`, and then `size` bytes as they are.
"""

import ctypes
import pickle
from collections.abc import Callable
from io import BytesIO
from typing import Any, NamedTuple

from descentlab.operations.context import Context

LENGTH_BYTES = 4

Work = Callable[[BytesIO, Context], Any]  # From a request's body to its answer. It is pickled by name.


class Task(NamedTuple):
    work: Work
    language: str
    seconds: float  # Until it should answer with what it has.
    size: int  # Of the body.


class Reply(NamedTuple):
    size: int = 0  # Of the answer's JSON.
    failure: tuple[int, list[dict[str, Any]]] | None = None  # The status, and the entries of `detail`.
    crash_report: str | None = None


class Control(ctypes.Structure):
    """In shared memory, so that a worker needn't listen while it works."""

    _fields_ = (
        # Set by the server.
        ("threads", ctypes.c_int),  # How many the work may use now. With none, it waits.
        ("time_is_up", ctypes.c_bool),
        ("abandoned", ctypes.c_bool),
        # Set by the worker.
        ("is_paused", ctypes.c_bool),
        ("done", ctypes.c_double),
        ("cpu_seconds_before", ctypes.c_double),  # What it had used when its last task ended.
    )


def framed(message: Task | Reply) -> bytes:
    pickled = pickle.dumps(message)
    return len(pickled).to_bytes(LENGTH_BYTES) + pickled
