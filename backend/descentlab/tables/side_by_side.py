"""Working on two columns at once, which pays because NumPy, polars and hashlib release the GIL."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

_FEWEST_ROWS = 20_000  # With fewer, the time goes on Python's own work.


@contextmanager
def column_map(rows: int) -> Iterator[Callable[..., Iterator[Any]]]:
    """A `map` for columns of that length. What hasn't begun when the block is left is dropped."""
    if rows < _FEWEST_ROWS:
        yield map
        return
    pool = ThreadPoolExecutor(2)
    try:
        yield pool.map
    finally:
        pool.shutdown(cancel_futures=True)
