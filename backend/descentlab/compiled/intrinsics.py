"""Calls from compiled code to a `Callback`, by its address."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic


def _indirect_call(result: Any) -> Any:
    @intrinsic
    def call(_typing: Any, address: Any, arguments: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            values = cgutils.unpack_tuple(builder, args[1])
            kind = ir.FunctionType(context.get_value_type(result), [value.type for value in values])
            return builder.call(builder.inttoptr(args[0], kind.as_pointer()), values)

        return result(types.int64, arguments), generate

    return call


# invoke(callback_address, (argument, ...)). The arguments must match the callback's annotations.
invoke = _indirect_call(types.void)
invoke_for_float = _indirect_call(types.float64)


@intrinsic
def with_columns(_typing: Any, matrix: Any, _columns: Any) -> Any:
    """The same matrix, which must have that many columns. A constant takes the product out of each index."""

    def generate(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        array = cgutils.create_struct_proxy(matrix)(context, builder, value=args[0])
        array.shape = builder.insert_value(array.shape, args[1], 1)
        return array._getvalue()

    return matrix(matrix, types.int64), generate
