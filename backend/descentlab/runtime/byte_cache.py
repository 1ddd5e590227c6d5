"""One cache, bounded in bytes, for whatever is costly to prepare and is kept between requests."""

import threading
from collections.abc import Callable, Hashable
from functools import cache
from typing import Any, Protocol, TypeVar

from cachetools import LRUCache

from descentlab.runtime.limits import limits

# Bounds the number of small entries too: their many objects would lengthen every garbage collection.
_ENTRY_OVERHEAD = 1 << 20


class Sized(Protocol):
    @property
    def nbytes(self) -> int: ...


T = TypeVar("T", bound=Sized)

_lock = threading.Lock()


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
