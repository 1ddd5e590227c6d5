"""Operations on float64 that compile to single instructions, and so never stop a loop from vectorising."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

# Adding this rounds a small number to a whole one, which then stands in the low bits of the sum.
ROUNDER = 1.5 * 2.0**52
_FLOAT = ir.DoubleType()


def _call(builder: Any, name: str, *arguments: Any) -> Any:
    kind = ir.FunctionType(_FLOAT, [_FLOAT] * len(arguments))
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.f64"), arguments)


@intrinsic
def bits_of(_typing: Any, value: Any) -> Any:
    return types.int64(types.float64), lambda _c, builder, _s, args: builder.bitcast(args[0], ir.IntType(64))


@intrinsic
def from_bits(_typing: Any, bits: Any) -> Any:
    return types.float64(types.int64), lambda _c, builder, _s, args: builder.bitcast(args[0], _FLOAT)


@intrinsic
def choose(_typing: Any, condition: Any, yes: Any, no: Any) -> Any:
    """`yes if condition else no`, without a branch."""
    signature = types.float64(types.boolean, types.float64, types.float64)
    return signature, lambda _c, builder, _s, args: builder.select(*args)


@intrinsic
def fma(_typing: Any, a: Any, b: Any, c: Any) -> Any:
    """a·b + c, rounded once."""
    signature = types.float64(types.float64, types.float64, types.float64)
    return signature, lambda _c, builder, _s, args: _call(builder, "fma", *args)


@intrinsic
def multiply_add(_typing: Any, a: Any, b: Any, c: Any) -> Any:
    """a·b + c, rounded once or twice: whichever the processor does faster."""
    signature = types.float64(types.float64, types.float64, types.float64)
    return signature, lambda _c, builder, _s, args: _call(builder, "fmuladd", *args)


@intrinsic
def polynomial(_typing: Any, x: Any, coefficients: Any) -> Any:
    """Σ coefficients[k]·xᵏ for a tuple, by Estrin's scheme, whose steps don't wait for each other."""

    def generate(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        power, terms = args[0], cgutils.unpack_tuple(builder, args[1])
        while len(terms) > 1:
            pairs = zip(terms[::2], terms[1::2], strict=False)
            left_over = terms[-1:] if len(terms) % 2 else []
            terms = [_call(builder, "fmuladd", high, power, low) for low, high in pairs] + left_over
            power = builder.fmul(power, power)
        return terms[0]

    return types.float64(types.float64, coefficients), generate
