"""The one thread pool for computing. Sweeps give it their runs, and a long pass over the rows its segments.

Why no library's: a pass takes a few hundred microseconds, and is asked for from within the compiled loop.
`ThreadPoolExecutor` needs the GIL for each, and Numba's `prange` either aborts when two requests use it at
once, or needs a system library. docs/compiled-code.md has the figures.

A caller offers its calls to the workers that are free, and takes back any offer that is still open once its
own call is done. So a worker that is busy, slow to wake, or lost in a fork holds nobody up.
"""

import ctypes
import os
import threading
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from llvmlite import ir

from descentlab.compiled.arrays import IntegerMatrix, Integers
from descentlab.compiled.intrinsics import raise_if_any, try_invoke
from descentlab.compiled.kernels import PLAIN_PYTHON, Callback, Kernel, inlined, instruction, routine
from descentlab.compiled.memory import aligned
from descentlab.compiled.numba_internals import ARRAY_DATA, WORD
from descentlab.compiled.structs import Struct
from descentlab.runtime.watch import PROCESSORS

_MOST_WORKERS = 63  # A caller notes the workers that it has reserved in the bits of one integer.
# A thread spins for some 20 µs before it sleeps. That spans the gap between two steps, and costs about as
# much as being woken would.
_SPINS = 60_000
# The places in a worker's row. _OFFERED and _DONE are semaphores: a count, which is −1 while a thread sleeps
# on the lock in the next place. What different threads write is on different cache lines.
_OFFERED, _ARGUMENT, _FUNCTION = 0, 2, 3
_DONE, _ERROR = 8, 10
_RESERVED = 16
_PLACES = 24


def _pointer(builder: Any, words: Any, index: Any) -> Any:
    return builder.gep(builder.extract_value(words, ARRAY_DATA), [index])


@instruction(lambda b, words, index, value: b.atomic_rmw("xchg", _pointer(b, words, index), value, "seq_cst"))
def atomic_exchange(words: Integers, index: int, value: int) -> int:
    """Returns what was there. Whoever sees the change also sees all that was written before it."""
    before, words[index] = words[index], value
    return before


@instruction(lambda b, words, index, value: b.atomic_rmw("add", _pointer(b, words, index), value, "seq_cst"))
def _atomic_add(words: Integers, index: int, value: int) -> int:
    return atomic_exchange(words, index, words[index] + value)


@instruction(lambda builder, words, index: builder.load_atomic(_pointer(builder, words, index), "acquire", 8))
def atomic_load(words: Integers, index: int) -> int:
    return words[index]


def _emit_lock_call(builder: Any, function: Any, *arguments: Any) -> None:
    kind = ir.FunctionType(ir.VoidType(), [WORD] * len(arguments))
    builder.call(builder.inttoptr(function, kind.as_pointer()), arguments)


@instruction(_emit_lock_call)
def _call_c(function: int, lock: int, wait: int) -> None:
    """For Python's own locks, which are the same on every system and need no GIL."""
    ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_int)(function)(lock, wait)


class Pool(Struct):
    workers: IntegerMatrix  # A row for each.
    acquire: int  # With `release`, the addresses of C functions.
    release: int
    size: int = 0


@inlined
def _post(pool: Pool, worker: Integers, semaphore: int) -> None:
    if _atomic_add(worker, semaphore, 1) < 0:
        _call_c(pool.release, worker[semaphore + 1], 0)


@inlined
def _wait(pool: Pool, worker: Integers, semaphore: int) -> None:
    for _ in range(_SPINS):
        if atomic_load(worker, semaphore) > 0:
            break
    if _atomic_add(worker, semaphore, -1) <= 0:
        _call_c(pool.acquire, worker[semaphore + 1], 1)


@Kernel
def _work(pool: Pool, index: int) -> None:
    worker = pool.workers[index]
    while True:
        _wait(pool, worker, _OFFERED)
        argument = atomic_exchange(worker, _ARGUMENT, 0)
        if argument:
            worker[_ERROR] = try_invoke(worker[_FUNCTION], (argument,))
            _post(pool, worker, _DONE)


@routine
def invoke_each(pool: Pool, function: int, arguments: Integers) -> None:
    """Calls a `Callback` once on each of these addresses of structs, side by side where workers are free.

    An exception is raised only when all calls have ended, so that none outlives its arrays.
    """
    reserved, offered = 0, 1
    for index in range(pool.size):
        worker = pool.workers[index]
        if offered < len(arguments) and not atomic_exchange(worker, _RESERVED, 1):
            worker[_FUNCTION] = function
            atomic_exchange(worker, _ARGUMENT, arguments[offered])
            _post(pool, worker, _OFFERED)
            reserved, offered = reserved | 1 << index, offered + 1
    error = try_invoke(function, (arguments[0],))
    for left_over in range(offered, len(arguments)):
        error = try_invoke(function, (arguments[left_over],)) or error
    for index in range(pool.size):
        if reserved >> index & 1:
            worker = pool.workers[index]
            taken_back = atomic_exchange(worker, _ARGUMENT, 0)
            if taken_back:
                error = try_invoke(function, (taken_back,)) or error
            else:
                _wait(pool, worker, _DONE)
                error = worker[_ERROR] or error
            atomic_exchange(worker, _RESERVED, 0)
    raise_if_any(error)


@Kernel
def _invoke_each(pool: Pool, function: int, arguments: Integers) -> None:
    invoke_each(pool, function, arguments)


def call_each(callback: Callback, arguments: Sequence[Struct]) -> None:
    """`invoke_each`, for Python."""
    addresses = np.array([argument.address for argument in arguments], np.int64)
    _invoke_each(pool_for(len(arguments)), callback.address, addresses)


def _address(name: str) -> int:
    return ctypes.cast(ctypes.pythonapi[name], ctypes.c_void_p).value or 0


def _held_lock() -> int:
    lock = ctypes.PYFUNCTYPE(ctypes.c_void_p)(_address("PyThread_allocate_lock"))()
    ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_int)(_address("PyThread_acquire_lock"))(lock, 1)
    return lock


@cache
def _pool() -> tuple[Pool, threading.Lock]:
    workers = aligned(_MOST_WORKERS, _PLACES).view(np.int64)
    acquire, release = _address("PyThread_acquire_lock"), _address("PyThread_release_lock")
    return Pool(workers=workers, acquire=acquire, release=release), threading.Lock()


def pool_for(threads: int) -> Pool:
    """The process's pool. Its workers start when first needed, one for each further core or thread."""
    pool, growing = _pool()
    if threads > 1 and not PLAIN_PYTHON:
        with growing:
            for index in range(pool.size, min(max(threads, PROCESSORS) - 1, _MOST_WORKERS)):
                pool.workers[index, [_OFFERED + 1, _DONE + 1]] = _held_lock(), _held_lock()
                threading.Thread(target=_work.compiled, args=(pool, index), name="pool", daemon=True).start()
                pool.size = index + 1
    return pool


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)
