"""Operations on float64 that compile to single instructions, and so never stop a loop from vectorising."""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np
from llvmlite import ir

from descentlab.compiled.intrinsics import call_llvm
from descentlab.compiled.kernels import instruction

# Adding this rounds a small number to a whole one, which then stands in the low bits of the sum.
ROUNDER = 1.5 * 2.0**52
_FLOAT = ir.DoubleType()


def _llvm(name: str) -> Callable[..., Any]:
    return lambda builder, *arguments: call_llvm(builder, f"llvm.{name}.f64", _FLOAT, *arguments)


@instruction(lambda builder, value: builder.bitcast(value, ir.IntType(64)))
def bits_of(value: float) -> int:
    return int(np.float64(value).view(np.int64))


@instruction(lambda builder, bits: builder.bitcast(bits, _FLOAT))
def from_bits(bits: int) -> float:
    return np.uint64(bits % 2**64).view(np.float64)


@instruction(ir.IRBuilder.select)
def choose(condition: bool, yes: float, no: float) -> float:
    """Without a branch."""
    return np.float64(yes if condition else no)


@instruction(_llvm("fma"))
def fma(a: float, b: float, c: float) -> float:
    """a·b + c, rounded once."""
    if not math.isfinite(a * b + c):
        return a * b + c
    return np.float64(Fraction(a) * Fraction(b) + Fraction(c))


@instruction(_llvm("fmuladd"))
def multiply_add(a: float, b: float, c: float) -> float:
    """Rounded once or twice: whichever the processor does faster."""
    return a * b + c


def _estrin(builder: Any, power: Any, coefficients: Any) -> Any:
    terms = [builder.extract_value(coefficients, place) for place in range(len(coefficients.type))]
    while len(terms) > 1:
        pairs = zip(terms[::2], terms[1::2], strict=False)
        left_over = terms[-1:] if len(terms) % 2 else []
        terms = [_llvm("fmuladd")(builder, high, power, low) for low, high in pairs] + left_over
        power = builder.fmul(power, power)
    return terms[0]


@instruction(_estrin)
def polynomial(x: float, coefficients: Any) -> float:
    """Σ coefficients[k]·xᵏ for a tuple. It compiles to Estrin's scheme, whose steps overlap."""
    return np.polynomial.polynomial.polyval(x, coefficients)
