"""A pack is one vector register of floats.

The compiler vectorises simple loops by itself, but won't keep a tile of a matrix product in registers.
Memory is named here by its address in bytes, and nothing checks it.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils, config
from numba.core.codegen import get_host_cpu_features
from numba.extending import intrinsic, models, register_model

Pack = Any
FLOAT = 8  # Bytes.
PACK = (
    8
    if "+avx512f" in (get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES)
    else 4
)

_DOUBLE, _WORD, _SHORT = ir.DoubleType(), ir.IntType(64), ir.IntType(32)
_VECTOR = ir.VectorType(_DOUBLE, PACK)


class _PackType(types.Type):
    pass


@register_model(_PackType)
class _PackModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _PackType) -> None:
        super().__init__(manager, kind, _VECTOR)


_pack = _PackType("pack")


def _call(builder: Any, name: str, result: Any, *arguments: Any, **options: Any) -> Any:
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), arguments, **options)


def _repeated(builder: Any, value: Any) -> Any:
    empty = ir.Constant(ir.VectorType(value.type, PACK), None)
    first = builder.insert_element(empty, value, _SHORT(0))
    return builder.shuffle_vector(first, empty, ir.Constant(ir.VectorType(_SHORT, PACK), None))


def _place(builder: Any, address: Any, count: Any) -> tuple[Any, Any, Any]:
    """The pointer, alignment and mask for the first `count` floats at `address`."""
    positions = ir.Constant(ir.VectorType(_WORD, PACK), list(range(PACK)))
    mask = builder.icmp_signed("<", positions, _repeated(builder, count))
    return builder.inttoptr(address, _VECTOR.as_pointer()), _SHORT(FLOAT), mask


@intrinsic
def address_of(_typing: Any, array: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return builder.ptrtoint(
            cgutils.create_struct_proxy(array)(context, builder, value=args[0]).data, _WORD
        )

    return types.int64(array), generate


@intrinsic
def read(_typing: Any, address: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return builder.load(builder.inttoptr(args[0], _DOUBLE.as_pointer()))

    return types.float64(types.int64), generate


@intrinsic
def write(_typing: Any, address: Any, value: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, args: Any) -> None:
        builder.store(args[1], builder.inttoptr(args[0], _DOUBLE.as_pointer()))

    return types.void(types.int64, types.float64), generate


@intrinsic
def prefetch(_typing: Any, address: Any) -> Any:
    """Starts to bring an address into the processor's cache. Any address is harmless."""

    def generate(_context: Any, builder: Any, _signature: Any, args: Any) -> None:
        pointer = builder.inttoptr(args[0], cgutils.voidptr_t)
        _call(builder, "llvm.prefetch.p0", ir.VoidType(), pointer, _SHORT(0), _SHORT(3), _SHORT(1))

    return types.void(types.int64), generate


@intrinsic
def load(_typing: Any, address: Any, count: Any) -> Any:
    """At most `count` floats, and then zeros."""

    def generate(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        name = f"llvm.masked.load.v{PACK}f64.p0"
        return _call(builder, name, _VECTOR, *_place(builder, *args), ir.Constant(_VECTOR, None))

    return _pack(types.int64, types.int64), generate


@intrinsic
def store(_typing: Any, address: Any, count: Any, pack: Any) -> Any:
    """At most `count` floats of the pack."""

    def generate(_context: Any, builder: Any, _signature: Any, args: Any) -> None:
        name = f"llvm.masked.store.v{PACK}f64.p0"
        _call(builder, name, ir.VoidType(), args[2], *_place(builder, *args[:2]))

    return types.void(types.int64, types.int64, _pack), generate


@intrinsic
def spread(_typing: Any, value: Any) -> Any:
    return _pack(types.float64), lambda _c, builder, _s, args: _repeated(builder, args[0])


@intrinsic
def plus(_typing: Any, a: Any, b: Any) -> Any:
    return _pack(_pack, _pack), lambda _c, builder, _s, args: builder.fadd(*args)


@intrinsic
def times(_typing: Any, a: Any, b: Any) -> Any:
    return _pack(_pack, _pack), lambda _c, builder, _s, args: builder.fmul(*args)


@intrinsic
def divided(_typing: Any, a: Any, b: Any) -> Any:
    return _pack(_pack, _pack), lambda _c, builder, _s, args: builder.fdiv(*args)


@intrinsic
def plus_product(_typing: Any, start: Any, a: Any, b: Any) -> Any:
    """start + a·b."""

    def generate(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return _call(builder, f"llvm.fmuladd.v{PACK}f64", _VECTOR, args[1], args[2], args[0])

    return _pack(_pack, _pack, _pack), generate


@intrinsic
def pair_sums(_typing: Any, a: Any, b: Any) -> Any:
    """The sums of neighbours: a₀ + a₁, a₂ + a₃, …, and then those of b."""

    def generate(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        picks = [ir.Constant(ir.VectorType(_SHORT, PACK), list(range(odd, 2 * PACK, 2))) for odd in (0, 1)]
        return builder.fadd(*(builder.shuffle_vector(*args, pick) for pick in picks))

    return _pack(_pack, _pack), generate


@intrinsic
def total(_typing: Any, pack: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        name = f"llvm.vector.reduce.fadd.v{PACK}f64"
        return _call(builder, name, _DOUBLE, _DOUBLE(-0.0), args[0], fastmath=("reassoc",))

    return types.float64(_pack), generate
