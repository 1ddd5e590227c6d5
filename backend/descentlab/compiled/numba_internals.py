"""All that this package takes from outside Numba's public interface, and the reason why Numba is pinned.

To move to another release of Numba, check this file against it and run the tests.
"""

import pickle
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numba
from llvmlite import ir
from numba import types
from numba.core import caching, callconv, codegen, compiler, registry, serialize
from numba.core.typing.templates import AttributeTemplate
from numba.extending import infer_getattr
from xxhash import xxh3_64_intdigest as checksum

from descentlab.compiled.cache import cache_folder
from descentlab.runtime.folders import make_writable_folder

WORD = ir.IntType(64)

# An array is five words, of which the last points to the data, and then its shape and its strides.
ARRAY_DATA, ARRAY_SHAPE = 4, 5
# Without Numba's runtime nothing can be allocated, and so no call has to count references to arrays.
NO_ALLOCATION = {"_nrt": False}
CPU_FEATURES = (
    codegen.get_host_cpu_features() if numba.config.CPU_FEATURES is None else numba.config.CPU_FEATURES
)


def array_words(kind: Any) -> int:
    return ARRAY_SHAPE + 2 * kind.ndim


def declare_fields(struct_type: type) -> None:
    """Has the compiler find the attributes of such a type in its `fields`."""

    @infer_getattr
    class Fields(AttributeTemplate):
        key = struct_type

        def generic_resolve(self, kind: Any, field: str) -> Any:
            return kind.fields.get(field)


# Calls by address. They follow Numba's own calling convention, which carries exceptions. That of C, which
# `numba.cfunc` offers, would print an exception and go on.


def native_address(dispatcher: Any) -> int:
    (compiled,) = dispatcher.overloads.values()
    return compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name)


def _call(context: Any, builder: Any, result: Any, signature: Any, args: Any) -> tuple[Any, Any]:
    """`args` are an address and a tuple of arguments. Returns the call's status and its result."""
    kinds = list(signature.args[1])
    function = builder.inttoptr(args[0], context.call_conv.get_function_type(result, kinds).as_pointer())
    values = [builder.extract_value(args[1], place) for place in range(len(kinds))]
    return context.call_conv.call_function(builder, function, result, kinds, values)


def emit_call(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    status, result = _call(context, builder, signature.return_type, signature, args)
    with builder.if_then(status.is_error, likely=False):
        context.call_conv.return_status_propagate(builder, status)
    return result


def emit_catching_call(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    """Gives 0, or an error for `emit_raise`. It is −1 for one that Python holds for this thread alone."""
    status, _ = _call(context, builder, types.void, signature, args)
    other = builder.sext(status.is_error, WORD)
    return builder.select(status.is_user_exc, builder.ptrtoint(status.excinfoptr, WORD), other)


def emit_raise(context: Any, builder: Any, _signature: Any, args: Any) -> None:
    convention = context.call_conv
    with builder.if_then(builder.icmp_signed("==", args[0], WORD(-1)), likely=False):
        convention.return_user_exc(builder, RuntimeError, ("Python raised an error inside a kernel",))
    with builder.if_then(builder.icmp_signed("!=", args[0], WORD(0)), likely=False):
        exception = builder.inttoptr(args[0], callconv.excinfo_ptr_t)
        status = convention._get_return_status(builder, callconv.RETCODE_USEREXC, exception)
        convention.return_status_propagate(builder, status)


def emit_python_call(context: Any, builder: Any, _signature: Any, args: Any) -> None:
    """`args` are a Python function's id and an int. What it raises stays with Python, and ends the kernel."""
    python = context.get_python_api(builder)
    held = python.gil_ensure()
    argument = python.long_from_longlong(args[1])
    result = python.call_function_objargs(builder.inttoptr(args[0], python.pyobj), [argument])
    python.decref(argument)
    python.decref(result)
    python.gil_release(held)
    with builder.if_then(builder.icmp_unsigned("==", result, python.pyobj(None)), likely=False):
        context.call_conv.return_exc(builder)


# Routines. Numba would turn each into machine code that nothing calls, and then hand its callers the LLVM
# code as the code generator had left it. Optimising that a second time gives wrong results on Intel
# processors with AVX2: a sum loses its last rows. tests/compiled/test_processors.py reproduces it.


class _UnoptimisedLibrary(codegen.JITCodeLibrary):
    """Stays as LLVM code until a kernel links it in, and optimises it once."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, _name: str) -> int:
        self._ensure_finalized()
        return 0

    @property
    def codegen(self) -> Any:
        # There is no machine code yet to point at its Python environment. `compile_cached` does that.
        return SimpleNamespace(set_env=lambda *_: None) if self._finalized else self._codegen


class _RoutineCompiler(compiler.Compiler):
    def compile_extra(self, function: Any) -> Any:
        self.state.library = _UnoptimisedLibrary(self.state.targetctx.codegen(), function.__qualname__)
        return super().compile_extra(function)


def routine_dispatcher(function: Callable[..., Any], **options: Any) -> Any:
    dispatcher = numba.njit(pipeline_class=_RoutineCompiler, no_cpython_wrapper=True, **options)(function)
    # Numba would compile it afresh for each literal argument. LLVM folds constants without that.
    template = dispatcher.get_call_template
    dispatcher.get_call_template = lambda args, names: template(tuple(map(types.unliteral, args)), names)
    return dispatcher


# The cache on disk. Numba's public settings for it would also move the caches of a user's own Numba code.

_DAMAGED = Exception  # Unpickling what a power cut has left can raise anything.


class _Locator(caching._CacheLocator):
    def __init__(self, function: Callable[..., Any], file: str) -> None:
        self._py_file = file
        self._line = function.__code__.co_firstlineno

    @classmethod
    def from_function(cls, function: Callable[..., Any], file: str) -> "_Locator":
        return cls(function, file)

    def get_cache_path(self) -> str:
        return str(cache_folder(Path(self._py_file)))

    def ensure_cache_path(self) -> None:
        make_writable_folder(Path(self.get_cache_path()))

    def get_source_stamp(self) -> str:
        return cache_folder(Path(self._py_file)).name

    def get_disambiguator(self) -> str:
        return str(self._line)


class _Cache(caching.FunctionCache):
    """A damaged file, or a full or read-only disk, costs the time to compile and nothing else."""

    class _impl_class(caching.CompileResultCacheImpl):
        _locator_classes = (_Locator,)

        def reduce(self, compiled: Any) -> tuple[int, bytes]:
            """With a checksum: machine code with a hole in it would unpickle, and then crash the process."""
            content = serialize.dumps(super().reduce(compiled))
            return checksum(content), content

        def rebuild(self, context: Any, saved: tuple[int, bytes]) -> Any:
            expected, content = saved
            if checksum(content) != expected:
                raise pickle.UnpicklingError("The kernel's checksum is wrong")
            return super().rebuild(context, pickle.loads(content))

    def load_overload(self, signature: Any, context: Any) -> Any:
        """Unlike Numba's, doesn't set up the compiler, which takes longer than loading every kernel."""
        try:
            return self._load_overload(signature, context)
        except _DAMAGED:
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(_DAMAGED):
            self._save_overload(signature, compiled)


def is_cached(function: Callable[..., Any]) -> bool:
    """For this kind of processor: an image may have been built on another."""
    processor = registry.cpu_target.target_context.codegen().magic_tuple()
    with suppress(_DAMAGED):
        return any(processor in key for key in _Cache(function)._cache_file._load_index())
    return False


def compile_cached(function: Callable[..., Any], signature: Any, **options: Any) -> Any:
    dispatcher = numba.njit(**options)(function)
    dispatcher._cache = _Cache(function)
    dispatcher.compile(signature)
    dispatcher.disable_compile()
    (compiled,) = dispatcher.overloads.values()
    if dispatcher.stats.cache_misses:  # A `print` in a routine needs this. Loading from the cache does it.
        for environment in compiled._find_referenced_environments():
            compiled.codegen.set_env(environment.env_name, environment)
    return dispatcher
