"""Decorators for compiled code. Signatures come from the annotations, and nothing compiles on import.

Compiled code can't allocate: it works in arrays that it is given, so it pays for no reference counts.
It releases the GIL, and divides by zero as NumPy does.
"""

from collections.abc import Callable
from typing import Any, Generic, ParamSpec, TypeVar, get_type_hints

import numba
from numba import types
from numba.core.ccallback import CFunc

from descentlab.compiled.cache import KernelCache
from descentlab.compiled.linking import RoutineCompiler
from descentlab.runtime.lazy import cached_property

P = ParamSpec("P")
R = TypeVar("R")
F = TypeVar("F", bound=Callable[..., Any])

_OPTIONS = {"error_model": "numpy", "_nrt": False}
_SCALARS = {int: types.int64, float: types.float64, bool: types.boolean, type(None): types.void}
# Lets a sum be taken in any order, so that it vectorises. NaN and infinity keep their meaning.
_ANY_ORDER = {"reassoc", "contract"}

DECLARED: list["Kernel[..., Any] | Callback"] = []


def numba_type(annotation: Any) -> Any:
    if annotation in _SCALARS:
        return _SCALARS[annotation]
    if isinstance(annotation, type):
        return vars(annotation)["_numba_type_"]
    layout = annotation.__metadata__[0]
    return types.Array(getattr(types, layout.dtype), layout.dimensions, "C", readonly=not layout.writable)


def _signature(function: Callable[..., Any]) -> Any:
    *arguments, result = map(numba_type, get_type_hints(function, include_extras=True).values())
    return result(*arguments)


class Kernel(Generic[P, R]):
    """A compiled function for Python to call. A `brief` one keeps the GIL, which is costly to get back."""

    def __init__(self, function: Callable[P, R], signature: Any = None, brief: bool = False) -> None:
        self.function = function
        self._brief = brief
        self._signature = signature
        DECLARED.append(self)

    @cached_property
    def compiled(self) -> Callable[P, R]:
        dispatcher = numba.njit(nogil=not self._brief, no_cfunc_wrapper=True, **_OPTIONS)(self.function)
        dispatcher._cache = KernelCache(self.function)
        dispatcher.compile(self._signature or _signature(self.function))
        dispatcher.disable_compile()
        return dispatcher

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R:
        return self.compiled(*args, **kwargs)


class Callback:
    """A compiled function that other compiled code calls by address, through `invoke`.

    The caller compiles once, whatever it is later given. Arguments are structs, ints and floats.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function
        DECLARED.append(self)

    @cached_property
    def compiled(self) -> Any:
        signature = _signature(self.function)
        compiled: Any = CFunc(
            self.function, (signature.args, signature.return_type), {}, {**_OPTIONS, "forceinline": True}
        )
        compiled._cache = KernelCache(self.function)
        compiled.compile()
        return compiled

    @property
    def address(self) -> int:
        return self.compiled.address


def _internal(function: F, **options: Any) -> F:
    dispatcher = numba.njit(
        pipeline_class=RoutineCompiler, no_cpython_wrapper=True, no_cfunc_wrapper=True, **_OPTIONS, **options
    )(function)
    # Numba would compile it afresh for each literal argument. LLVM folds constants without that.
    template = dispatcher.get_call_template
    dispatcher.get_call_template = lambda args, names: template(tuple(map(types.unliteral, args)), names)
    return dispatcher


def routine(function: F) -> F:
    """A function for compiled code to call."""
    return _internal(function, fastmath=False, forceinline=False)


def inlined(function: F) -> F:
    """A routine that is copied into its caller, and so specialises on constant arguments."""
    return _internal(function, fastmath=False, forceinline=True)


def summing(function: F) -> F:
    """An inlined routine whose sums may be reordered and fused."""
    return _internal(function, fastmath=_ANY_ORDER, forceinline=True)
