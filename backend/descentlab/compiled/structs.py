"""Groups of arrays and numbers that compiled code passes around as one pointer.

Numba copies a tuple of arrays word by word at every call, and counts references to a jitclass. Either
would cost more than a step of descent does.
"""

import struct
from typing import Any, ClassVar, dataclass_transform, get_type_hints

import numpy as np
from llvmlite import ir
from numba import typeof, types
from numba.extending import (
    NativeValue,
    lower_getattr_generic,
    lower_setattr_generic,
    models,
    register_model,
    unbox,
)

from descentlab.compiled.kernels import PLAIN_PYTHON, Kernel, instruction, numba_type, plain_address
from descentlab.compiled.numba_internals import ARRAY_DATA, WORD, array_words, declare_fields

_SIZE_LIMIT = 2**40  # No array is this long, so the compiler knows that a sum of sizes can't overflow.


class StructType(types.Type):
    def __init__(self, name: str, fields: dict[str, Any]) -> None:
        self.fields = fields
        self.offsets = {}
        self.words = 0
        for field, kind in fields.items():
            self.offsets[field] = self.words
            self.words += array_words(kind) if isinstance(kind, types.Array) else 1
        super().__init__(name)

    @property
    def key(self) -> Any:
        return self.name, tuple(self.fields.items())


@register_model(StructType)
class _StructModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: StructType) -> None:
        super().__init__(manager, kind, WORD.as_pointer())


declare_fields(StructType)


def _field_pointer(context: Any, builder: Any, kind: StructType, words: Any, field: str) -> Any:
    word = builder.gep(words, [WORD(kind.offsets[field])], inbounds=True)
    return builder.bitcast(word, context.get_value_type(kind.fields[field]).as_pointer())


def _load_fixed(builder: Any, pointer: Any, kind: Any) -> Any:
    """Arrays and inner structs are never replaced. Saying so, word by word, lets loops vectorise."""
    if not isinstance(kind, ir.Aggregate):
        word = builder.load(pointer)
        word.set_metadata("invariant.load", builder.module.add_metadata([]))
        if kind == WORD:  # A size, so no index below it needs a test for being negative.
            word.set_metadata("range", builder.module.add_metadata([WORD(0), WORD(_SIZE_LIMIT)]))
        return word
    value = kind(None)
    for place, part in enumerate(kind.elements):
        inner = builder.gep(pointer, [ir.IntType(32)(0), ir.IntType(32)(place)], inbounds=True)
        loaded = _load_fixed(builder, inner, part)
        value = builder.insert_value(value, loaded, place)
    return value


@lower_getattr_generic(StructType)
def _load_field(context: Any, builder: Any, kind: StructType, words: Any, field: str) -> Any:
    pointer = _field_pointer(context, builder, kind, words, field)
    if isinstance(kind.fields[field], types.Number):
        return builder.load(pointer)
    return _load_fixed(builder, pointer, context.get_value_type(kind.fields[field]))


@lower_setattr_generic(StructType)
def _store_field(context: Any, builder: Any, signature: Any, args: Any, field: str) -> None:
    kind, given = signature.args
    if not isinstance(kind.fields[field], types.Number):
        raise TypeError(f"{kind}.{field} is fixed: only numbers can be assigned")
    value = context.cast(builder, args[1], given, kind.fields[field])
    builder.store(value, _field_pointer(context, builder, kind, args[0], field))


@unbox(StructType)
def _unbox(kind: StructType, instance: Any, boxing: Any) -> Any:
    address = boxing.pyapi.object_getattr_string(instance, "address")
    pointer = boxing.pyapi.long_as_voidptr(address)
    boxing.pyapi.decref(address)
    return NativeValue(boxing.builder.bitcast(pointer, WORD.as_pointer()))


def _emit_write(builder: Any, words: Any, values: Any) -> Any:
    memory = builder.extract_value(words, ARRAY_DATA)
    builder.store(values, builder.bitcast(memory, values.type.as_pointer()))
    return builder.ptrtoint(memory, WORD)


@instruction(_emit_write)
def _write(words: Any, values: Any) -> int:
    """Stores a tuple in a bytearray as compiled code lays it out, and returns its address."""
    raise NotImplementedError("Plain Python needs no such layout")


def _packer(kind: StructType) -> Kernel[..., int]:
    def pack(words: Any, values: Any) -> int:
        return _write(words, values)

    pack.__qualname__ = f"pack_{kind.name}"
    stored = [types.int64 if isinstance(field, StructType) else field for field in kind.fields.values()]
    return Kernel(pack, types.int64(typeof(bytearray()), types.Tuple(stored)), brief=True)


def _number_property(offset: int, kind: Any) -> property:
    layout = struct.Struct("d" if kind == types.float64 else "q")

    def read(instance: "Struct") -> Any:
        return layout.unpack_from(instance._words, 8 * offset)[0]

    def write(instance: "Struct", value: float) -> None:
        layout.pack_into(instance._words, 8 * offset, value)

    if PLAIN_PYTHON:  # As in compiled code, a float divides by zero without raising, and an int takes a bool.
        cast: Any = np.float64 if kind == types.float64 else int
        return property(
            lambda instance: cast(read(instance)), lambda instance, value: write(instance, cast(value))
        )
    return property(read, write)


@dataclass_transform(kw_only_default=True)
class Struct:
    """Declare fields as in a dataclass: `int`, `float`, a type from `arrays.py`, or a struct.

    Python and compiled code both read and assign the numbers. Arrays are shared, and can't be replaced.
    """

    _numba_type_: ClassVar[StructType]
    _defaults: ClassVar[dict[str, Any]]
    _inner: ClassVar[list[str]]
    _pack: ClassVar[Kernel[..., int]]

    def __init_subclass__(cls) -> None:
        hints = get_type_hints(cls, include_extras=True)
        fields = {name: numba_type(hints[name]) for name in cls.__annotations__}
        kind = cls._numba_type_ = StructType(f"{cls.__module__}.{cls.__name__}", fields)
        cls._defaults = {name: vars(cls).get(name) for name in fields}
        cls._inner = [name for name, field in fields.items() if isinstance(field, StructType)]
        cls._pack = _packer(kind)
        for name, field in fields.items():
            if isinstance(field, types.Number):
                setattr(cls, name, _number_property(kind.offsets[name], field))

    def __init__(self, **given: Any) -> None:
        self.__dict__ = given  # Keeps the arrays alive for as long as the words point at them.
        values = self._defaults | given
        self._words = bytearray(8 * self._numba_type_.words)
        if PLAIN_PYTHON:
            for name, value in values.items():
                setattr(self, name, value)
            self.address = plain_address(self)
            return
        for name in self._inner:
            values[name] = values[name].address
        self.address = self._pack.compiled(self._words, tuple(values.values()))

    def __repr__(self) -> str:
        fields = ", ".join(
            f"{name}={getattr(self, name)!r}" for name in self._defaults if name not in self._inner
        )
        return f"{type(self).__name__}({fields})"
