"""How much memory this machine, or this container, has."""

from contextlib import suppress
from pathlib import Path

import psutil

# A container's limit, under versions 2 and 1 of Linux's control groups. Without one, it is "max" or huge.
_CONTAINER_LIMITS = (Path("/sys/fs/cgroup/memory.max"), Path("/sys/fs/cgroup/memory/memory.limit_in_bytes"))


def total_memory() -> int:
    totals = [psutil.virtual_memory().total]
    for limit in _CONTAINER_LIMITS:
        with suppress(OSError, ValueError):
            totals.append(int(limit.read_bytes()))
    return min(totals)
