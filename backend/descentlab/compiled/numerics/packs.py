"""SIMD: a pack is one vector register of floats, eight with AVX-512 and otherwise four.

The compiler vectorises simple loops by itself, but won't keep a tile of a matrix product in registers.
Memory is named here by its address in bytes, which only plain Python (NUMBA_DISABLE_JIT=1) can check.
"""

from typing import Annotated, Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import models, register_model
from numpy.typing import NDArray

from descentlab.compiled.intrinsics import call_llvm
from descentlab.compiled.kernels import instruction
from descentlab.compiled.numba_internals import ARRAY_DATA, CPU_FEATURES, WORD

FLOAT = 8  # Bytes.
PACK = 8 if "+avx512f" in CPU_FEATURES else 4

_DOUBLE, _INT32 = ir.DoubleType(), ir.IntType(32)
_VECTOR = ir.VectorType(_DOUBLE, PACK)


class _PackType(types.Type):
    pass


@register_model(_PackType)
class _PackModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _PackType) -> None:
        super().__init__(manager, kind, _VECTOR)


Pack = Annotated[NDArray[np.float64], _PackType("pack")]

# In plain Python an address is an array's number times _SPAN, plus an offset into that array. So an access
# beyond the array raises IndexError. These keep every such array alive.
_SPAN = 1 << 40
_numbers: dict[tuple[int, int], int] = {}
_arrays: list[NDArray[np.float64]] = [np.empty(0)]


def _locate(address: int, count: int = 1) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
    number, offset = divmod(int(address), _SPAN)
    return _arrays[number], offset // FLOAT + np.arange(min(count, PACK))


def _pointer(builder: Any, address: Any, kind: Any = _DOUBLE) -> Any:
    return builder.inttoptr(address, kind.as_pointer())


@instruction(lambda builder, array: builder.ptrtoint(builder.extract_value(array, ARRAY_DATA), WORD))
def address_of(array: Any) -> int:
    number = _numbers.setdefault((array.ctypes.data, array.size), len(_arrays))
    if number == len(_arrays):
        _arrays.append(array.reshape(-1))
    return number * _SPAN


@instruction(lambda builder, address: builder.load(_pointer(builder, address)))
def read(address: int) -> float:
    array, places = _locate(address)
    return array[places[0]]


@instruction(lambda builder, address, value: builder.store(value, _pointer(builder, address)))
def write(address: int, value: float) -> None:
    array, places = _locate(address)
    array[places] = value


def _emit_prefetch(builder: Any, address: Any) -> None:
    reading, keep_close, data = _INT32(0), _INT32(3), _INT32(1)
    call_llvm(
        builder, "llvm.prefetch.p0", ir.VoidType(), _pointer(builder, address), reading, keep_close, data
    )


@instruction(_emit_prefetch)
def prefetch(address: int) -> None:
    """Starts to bring an address into the processor's cache. Any address is harmless."""


def _emit_broadcast(builder: Any, value: Any) -> Any:
    empty = ir.Constant(ir.VectorType(value.type, PACK), None)
    first = builder.insert_element(empty, value, _INT32(0))
    return builder.shuffle_vector(first, empty, ir.Constant(ir.VectorType(_INT32, PACK), None))


@instruction(_emit_broadcast)
def broadcast(value: float) -> Pack:
    return np.full(PACK, value)


def _masked(builder: Any, address: Any, count: Any) -> tuple[Any, Any, Any]:
    """The pointer, alignment and mask for the first `count` floats at `address`."""
    positions = ir.Constant(ir.VectorType(WORD, PACK), list(range(PACK)))
    mask = builder.icmp_signed("<", positions, _emit_broadcast(builder, count))
    return _pointer(builder, address, _VECTOR), _INT32(FLOAT), mask


def _emit_load(builder: Any, address: Any, count: Any) -> Any:
    name, zeros = f"llvm.masked.load.v{PACK}f64.p0", ir.Constant(_VECTOR, None)
    return call_llvm(builder, name, _VECTOR, *_masked(builder, address, count), zeros)


@instruction(_emit_load)
def load(address: int, count: int) -> Pack:
    """At most `count` floats, and then zeros."""
    array, places = _locate(address, count)
    return np.append(array[places], np.zeros(PACK - len(places)))


def _emit_store(builder: Any, address: Any, count: Any, pack: Any) -> None:
    name = f"llvm.masked.store.v{PACK}f64.p0"
    call_llvm(builder, name, ir.VoidType(), pack, *_masked(builder, address, count))


@instruction(_emit_store)
def store(address: int, count: int, pack: Pack) -> None:
    """At most `count` floats of the pack."""
    array, places = _locate(address, count)
    array[places] = pack[: len(places)]


@instruction(ir.IRBuilder.fadd)
def plus(a: Pack, b: Pack) -> Pack:
    return a + b


@instruction(ir.IRBuilder.fmul)
def times(a: Pack, b: Pack) -> Pack:
    return a * b


@instruction(ir.IRBuilder.fdiv)
def divided(a: Pack, b: Pack) -> Pack:
    return a / b


@instruction(
    lambda builder, start, a, b: call_llvm(builder, f"llvm.fmuladd.v{PACK}f64", _VECTOR, a, b, start)
)
def plus_product(start: Pack, a: Pack, b: Pack) -> Pack:
    return start + a * b


def _emit_pair_sums(builder: Any, a: Any, b: Any) -> Any:
    picks = [ir.Constant(ir.VectorType(_INT32, PACK), list(range(odd, 2 * PACK, 2))) for odd in (0, 1)]
    return builder.fadd(*(builder.shuffle_vector(a, b, pick) for pick in picks))


@instruction(_emit_pair_sums)
def pair_sums(a: Pack, b: Pack) -> Pack:
    """The sums of neighbours: a₀ + a₁, a₂ + a₃, …, and then those of b."""
    return np.append(a, b).reshape(PACK, 2).sum(axis=1)


def _emit_total(builder: Any, pack: Any) -> Any:
    name = f"llvm.vector.reduce.fadd.v{PACK}f64"
    return call_llvm(builder, name, _DOUBLE, _DOUBLE(-0.0), pack, fastmath=("reassoc",))


@instruction(_emit_total)
def total(pack: Pack) -> float:
    return pack.sum()
