"""One cache, bounded in bytes, for whatever is costly to prepare and is kept between requests."""

import threading
from collections.abc import Callable, Hashable
from functools import cache
from typing import Any, Protocol, TypeVar
from weakref import WeakValueDictionary

import numpy as np
from cachetools import LRUCache

from descentlab.compiled.arrays import Matrix
from descentlab.compiled.memory import aligned
from descentlab.messages.errors import BusyError
from descentlab.runtime.limits import limits
from descentlab.runtime.watch import Watch

# Bounds the number of small entries too: their many objects would lengthen every garbage collection.
_ENTRY_OVERHEAD = 1 << 20
_WAITING_SECONDS = 0.005


class Sized(Protocol):
    @property
    def nbytes(self) -> int: ...


T = TypeVar("T", bound=Sized)

_lock = threading.Lock()
_preparing: WeakValueDictionary[Hashable, Any] = WeakValueDictionary()
_working: WeakValueDictionary[int, Matrix] = WeakValueDictionary()


def _size(value: Sized) -> int:
    return value.nbytes + _ENTRY_OVERHEAD


@cache
def _entries() -> LRUCache[Hashable, Any]:
    return LRUCache(limits().max_cache_bytes, getsizeof=_size)


def remembered(key: Hashable, prepare: Callable[[], T]) -> T:
    """The value under `key`, prepared if need be. Threads share it, so it must not be changed."""
    entries = _entries()
    with _lock:
        value = entries.get(key)
    if value is None:
        value = prepare()
        if _size(value) <= entries.maxsize:
            with _lock:
                entries[key] = value
    return value


def remembered_once(key: Hashable, prepare: Callable[[], T], watch: Watch) -> T:
    """For what is slow or large: a room that opens one link waits for a single preparation."""
    with _lock:
        turn = _preparing.setdefault(key, threading.Lock())
    while not turn.acquire(timeout=_WAITING_SECONDS):
        watch.proceed()  # Gives the preparing job its share of the processor, and notices a cancelling.
    try:
        return remembered(key, prepare)
    finally:
        turn.release()


def working_array(rows: int, columns: int) -> Matrix:
    """An empty array that counts against `max_working_bytes` while the cache or any job holds it."""
    with _lock:
        held = sum(array.nbytes for array in _working.values())
        if held and held + 8 * rows * columns > limits().max_working_bytes:
            raise BusyError("server.busy")
        array = aligned(rows, columns, make=np.empty)
        _working[id(array)] = array
    return array
