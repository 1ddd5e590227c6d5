"""Decorators for compiled code. Signatures come from the annotations, and nothing compiles on import.

Compiled code can't allocate: it works in arrays that it is given. It releases the GIL, and divides by zero
as NumPy does. With NUMBA_DISABLE_JIT=1 it all runs as plain Python instead.
"""

import inspect
from collections.abc import Callable
from typing import Any, Generic, ParamSpec, TypeVar, get_type_hints

import numba
import numpy as np
from numba import types
from numba.extending import intrinsic

from descentlab.compiled.numba_internals import (
    NO_ALLOCATION,
    compile_cached,
    native_address,
    routine_dispatcher,
)
from descentlab.runtime.lazy import cached_property

P = ParamSpec("P")
R = TypeVar("R")
F = TypeVar("F", bound=Callable[..., Any])

PLAIN_PYTHON = bool(numba.config.DISABLE_JIT)
DECLARED: list["Kernel[..., Any]"] = []
# In plain Python, the address of a callback or a struct is its id, by which it is found here for good.
BY_ADDRESS: dict[Any, Any] = {}

_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True, **NO_ALLOCATION}
_SCALARS = {int: types.int64, float: types.float64, bool: types.boolean, type(None): types.void}
# Lets a sum be taken in any order, so that it vectorises. NaN and infinity keep their meaning.
_ANY_ORDER = {"reassoc", "contract"}


def numba_type(annotation: Any) -> Any:
    if annotation in _SCALARS:
        return _SCALARS[annotation]
    if isinstance(annotation, type):
        return vars(annotation)["_numba_type_"]
    (layout,) = annotation.__metadata__
    if isinstance(layout, types.Type):
        return layout
    return types.Array(getattr(types, layout.dtype), layout.dimensions, "C", readonly=not layout.writable)


def _annotations(function: Callable[..., Any]) -> list[Any]:
    """Of the arguments, and last of the result."""
    return list(get_type_hints(function, include_extras=True).values())


def plain_address(target: Any) -> int:
    BY_ADDRESS[id(target)] = target
    return id(target)


def _uncompiled(function: Callable[..., R]) -> Callable[..., R]:
    """Gets NumPy's floats, which divide by zero without raising, and structs in place of their addresses."""
    kinds = _annotations(function)

    def argument(kind: Any, value: Any) -> Any:
        if kind in (int, float):
            return int(value) if kind is int else np.float64(value)
        return (
            BY_ADDRESS[value]
            if hasattr(kind, "_numba_type_") and isinstance(value, int | np.integer)
            else value
        )

    def call(*args: Any) -> R:
        with np.errstate(all="ignore"):
            return function(*map(argument, kinds, args))

    return call


class Kernel(Generic[P, R]):
    """A compiled function for Python to call. A `brief` one keeps the GIL, which is costly to get back."""

    def __init__(self, function: Callable[P, R], signature: Any = None, brief: bool = False) -> None:
        self.function = function
        self._signature = signature
        self._options = {"nogil": not brief}
        DECLARED.append(self)

    @cached_property
    def compiled(self) -> Callable[P, R]:
        if PLAIN_PYTHON:
            return _uncompiled(self.function)
        signature = self._signature
        if not signature:
            *arguments, result = map(numba_type, _annotations(self.function))
            signature = result(*arguments)
        return compile_cached(self.function, signature, **self._options, **_OPTIONS)

    @cached_property
    def address(self) -> int:
        """For `invoke`."""
        return plain_address(self) if PLAIN_PYTHON else native_address(self.compiled)

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R:
        return self.compiled(*args, **kwargs)


class Callback(Kernel[..., Any]):
    """A compiled function that only other compiled code calls, by its address, through `invoke`.

    The caller compiles once, whatever it is later given. Arguments are structs, ints and floats.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._options = {"no_cpython_wrapper": True}

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        raise TypeError(f"{self.function.__qualname__} is a Callback: call it through `invoke`")


def _routine(function: F, **options: Any) -> F:
    return function if PLAIN_PYTHON else routine_dispatcher(function, **_OPTIONS, **options)


def routine(function: F) -> F:
    """A function for compiled code to call."""
    return _routine(function, fastmath=False, forceinline=False)


def inlined(function: F) -> F:
    """A routine that is copied into its caller, and so specialises on constant arguments."""
    return _routine(function, fastmath=False, forceinline=True)


def summing(function: F) -> F:
    """An inlined routine whose sums may be reordered and fused."""
    return _routine(function, fastmath=_ANY_ORDER, forceinline=True)


def lowered(emit: Callable[[Any, Any, Any, Any], Any]) -> Callable[[F], F]:
    """A function that Numba can't compile. Its body says what it does, and is what runs in plain Python.

    `emit(context, builder, signature, args)` writes the same in LLVM. An `Any` argument isn't cast.
    """

    def declare(function: F) -> F:
        def typed(_context: Any, *given: Any) -> Any:
            *kinds, result = _annotations(function)
            arguments = [
                own if kind is Any else numba_type(kind) for kind, own in zip(kinds, given, strict=True)
            ]
            return numba_type(result)(*arguments), emit

        names = "_context", *inspect.signature(function).parameters
        parameters = [inspect.Parameter(name, inspect.Parameter.POSITIONAL_OR_KEYWORD) for name in names]
        vars(typed)["__signature__"], typed.__name__ = inspect.Signature(parameters), function.__name__
        return function if PLAIN_PYTHON else intrinsic(typed)

    return declare


def instruction(emit: Callable[..., Any]) -> Callable[[F], F]:
    """As `lowered`, for an `emit(builder, *args)` that needs nothing of Numba."""
    return lowered(lambda _context, builder, _signature, args: emit(builder, *args))
