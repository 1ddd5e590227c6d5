"""Helper threads that compiled code can call on in the middle of its work, without the GIL.

The process has one crew. A caller offers work to the helpers that are free, and takes back any offer that
is still open once its own share is done. So a helper that is busy, slow to wake, or lost in a fork holds
nobody up. Threads sleep on Python's own locks, which are the same on every system.
"""

import ctypes
import os
import threading
from functools import cache
from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic

from descentlab.compiled.arrays import IntegerMatrix, Integers
from descentlab.compiled.intrinsics import invoke
from descentlab.compiled.kernels import Kernel, inlined, routine
from descentlab.compiled.memory import aligned
from descentlab.compiled.structs import Struct

_MOST_HELPERS = 63
# Some 20 µs of looking before a thread sleeps. That spans the gap between two steps, and costs about as
# much as being woken would.
_LOOKS = 60_000
# A helper's words. A signal is a count, which is −1 while a thread sleeps on the lock in the next word.
_CALLED, _OFFER, _FUNCTION, _DONE, _CALLER = 0, 2, 3, 8, 16
_WORDS = 24


def _word(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.gep(context.make_array(signature.args[0])(context, builder, args[0]).data, [args[1]])


def _atomic(operation: str) -> Any:
    @intrinsic
    def change(_typing: Any, words: Any, index: Any, value: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            return builder.atomic_rmw(operation, _word(context, builder, signature, args), args[2], "seq_cst")

        return types.int64(words, types.int64, types.int64), generate

    return change


# (words, index, value) → what was there. Whoever sees the change also sees all that was written before it.
exchange = _atomic("xchg")
_add = _atomic("add")


@intrinsic
def peek(_typing: Any, words: Any, index: Any) -> Any:
    """A word that other threads may be changing."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load_atomic(_word(context, builder, signature, args), "acquire", 8)

    return types.int64(words, types.int64), generate


class Crew(Struct):
    helpers: IntegerMatrix
    acquire: int
    release: int
    size: int = 0


@inlined
def _signal(crew: Crew, helper: Integers, signal: int) -> None:
    if _add(helper, signal, 1) < 0:
        invoke(crew.release, (helper[signal + 1],))


@inlined
def _wait_for(crew: Crew, helper: Integers, signal: int) -> None:
    for _ in range(_LOOKS):
        if peek(helper, signal) > 0:
            break
    if _add(helper, signal, -1) <= 0:
        invoke(crew.acquire, (helper[signal + 1], 1))


@Kernel
def _serve(crew: Crew, index: int) -> None:
    helper = crew.helpers[index]
    while True:
        _wait_for(crew, helper, _CALLED)
        argument = exchange(helper, _OFFER, 0)
        if argument:
            invoke(helper[_FUNCTION], (argument,))
            _signal(crew, helper, _DONE)


@routine
def together(crew: Crew, function: int, arguments: Integers) -> None:
    """Calls a `Callback` on the first of these structs, while free helpers may call it on the others.

    The calls must share the work out among themselves, since any but the first may never be made.
    """
    hired, offers = 0, 1
    for index in range(crew.size):
        helper = crew.helpers[index]
        if offers < len(arguments) and not exchange(helper, _CALLER, 1):
            helper[_FUNCTION] = function
            exchange(helper, _OFFER, arguments[offers])
            _signal(crew, helper, _CALLED)
            hired, offers = hired | 1 << index, offers + 1
    invoke(function, (arguments[0],))
    for index in range(crew.size):
        if hired >> index & 1:
            helper = crew.helpers[index]
            if not exchange(helper, _OFFER, 0):
                _wait_for(crew, helper, _DONE)
            exchange(helper, _CALLER, 0)


def _address(name: str) -> int:
    return ctypes.cast(ctypes.pythonapi[name], ctypes.c_void_p).value or 0


def _held_lock() -> int:
    lock = ctypes.PYFUNCTYPE(ctypes.c_void_p)(_address("PyThread_allocate_lock"))()
    ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_int)(_address("PyThread_acquire_lock"))(lock, 1)
    return lock


@cache
def _crew() -> tuple[Crew, threading.Lock]:
    helpers = aligned(_MOST_HELPERS, _WORDS).view(np.int64)
    acquire, release = _address("PyThread_acquire_lock"), _address("PyThread_release_lock")
    return Crew(helpers=helpers, acquire=acquire, release=release), threading.Lock()


def crew_of(helpers: int) -> Crew:
    """The process's crew, grown to that many helpers if it had fewer."""
    crew, growing = _crew()
    with growing:
        for index in range(crew.size, min(helpers, _MOST_HELPERS)):
            crew.helpers[index, [_CALLED + 1, _DONE + 1]] = _held_lock(), _held_lock()
            threading.Thread(target=_serve.compiled, args=(crew, index), name="crew", daemon=True).start()
            crew.size = index + 1
    return crew


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_crew.cache_clear)
