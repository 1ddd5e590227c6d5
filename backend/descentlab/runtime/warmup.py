"""Loads every kernel, after compiling in parallel those that the disk cache doesn't hold."""

import importlib
import os
import pkgutil
import subprocess
import sys
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import count
from typing import Any

from descentlab.compiled.kernels import DECLARED, PLAIN_PYTHON
from descentlab.compiled.numba_internals import is_cached
from descentlab.runtime.folders import kernel_folder, make_writable_folder

MAX_PROCESSES = 4  # Each compiles the shared routines again, so more gain little.

Report = Callable[[int, int], None]


def import_operations() -> None:
    """The operations import, and so declare, every kernel that they use."""
    operations = importlib.import_module("descentlab.operations")
    for module in pkgutil.walk_packages(operations.__path__, f"{operations.__name__}."):
        if ".figures." not in module.name:  # They have no kernels, and Plotly is slow to load.
            importlib.import_module(module.name)


def _source_name(kernel: Any) -> str:
    """Kernels made from one `def` share a cache index, which two processes must not write at once."""
    return f"{kernel.function.__module__}:{kernel.function.__qualname__}"


def _cache_is_writable() -> bool:
    try:
        make_writable_folder(kernel_folder())
    except OSError:
        return False
    return True


def _compile(name: str) -> None:
    for kernel in list(DECLARED):
        if _source_name(kernel) == name:
            kernel.compiled  # noqa: B018


def _compile_in_a_process(names: deque[str], finished_one: Callable[[], None]) -> None:
    """Feeds names to a helper process, which ends with its input, and so never outlives this one."""
    command = [sys.executable, "-P", "-m", __name__]
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)}
    pipe = subprocess.PIPE
    # Whatever a helper fails to compile is compiled on loading, which shows the error.
    with (
        suppress(IndexError, OSError),
        subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, env=environment
        ) as helper,
    ):
        assert helper.stdin and helper.stdout
        while True:
            helper.stdin.write(f"{names.popleft()}\n".encode())
            helper.stdin.flush()
            if not helper.stdout.readline():
                return
            finished_one()


def warm_up(report: Report = lambda done, total: None) -> int:
    """Returns the number of kernels. `report(done, total)` is called only if some need compiling."""
    import_operations()
    if PLAIN_PYTHON:
        return 0
    missing = deque(
        dict.fromkeys(_source_name(kernel) for kernel in DECLARED if not is_cached(kernel.function))
    )
    total, done = len(missing), count(1)
    if missing:
        report(0, total)
    processes = min(total, os.cpu_count() or 1, MAX_PROCESSES)
    if processes > 1 and _cache_is_writable():
        with ThreadPoolExecutor(processes) as pool:
            for _ in range(processes):
                pool.submit(_compile_in_a_process, missing, lambda: report(next(done), total))
    for name in missing:
        _compile(name)
        report(next(done), total)
    for kernel in DECLARED:
        kernel.address  # noqa: B018
    return len(DECLARED)


if __name__ == "__main__":
    import_operations()
    for line in sys.stdin:
        _compile(line.strip())
        print(flush=True)
