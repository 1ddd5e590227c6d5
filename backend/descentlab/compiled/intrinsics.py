"""What compiled code needs and Numba lacks: calls by address, LLVM's own functions, and a hint of shape."""

from typing import Any

from llvmlite import ir

from descentlab.compiled.arrays import Matrix
from descentlab.compiled.kernels import BY_ADDRESS, instruction, lowered
from descentlab.compiled.numba_internals import (
    ARRAY_SHAPE,
    emit_call,
    emit_catching_call,
    emit_python_call,
    emit_raise,
)


@lowered(emit_call)
def invoke(address: int, arguments: Any) -> None:
    """Calls a `Callback` or a `Kernel` with a tuple of arguments. Nothing checks their types."""
    BY_ADDRESS[address].compiled(*arguments)


@lowered(emit_call)
def invoke_for_float(address: int, arguments: Any) -> float:
    return BY_ADDRESS[address].compiled(*arguments)


@lowered(emit_call)
def invoke_for_bool(address: int, arguments: Any) -> bool:
    return BY_ADDRESS[address].compiled(*arguments)


@lowered(emit_catching_call)
def try_invoke(address: int, arguments: Any) -> int:
    """0, or an exception for `raise_if_any` on any thread. Plain Python raises at once."""
    invoke(address, arguments)
    return 0


@lowered(emit_python_call)
def invoke_python(address: int, argument: int) -> None:
    """Calls the Python function with that `id`. Unlike a ctypes callback, it loses no exception or Ctrl-C."""
    BY_ADDRESS[address](argument)


@lowered(emit_raise)
def raise_if_any(error: int) -> None:
    pass


@instruction(lambda builder, matrix, columns: builder.insert_value(matrix, columns, [ARRAY_SHAPE, 1]))
def with_columns(matrix: Matrix, columns: int) -> Matrix:
    """The same matrix, which must have that many columns. A constant takes the product out of each index."""
    return matrix.reshape(len(matrix), columns)


def call_llvm(builder: Any, name: str, result: Any, *arguments: Any, **options: Any) -> Any:
    """Emits a call to one of LLVM's own functions, such as `llvm.fma.f64`."""
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    function = builder.module.globals.get(name) or ir.Function(builder.module, kind, name)
    return builder.call(function, arguments, **options)
