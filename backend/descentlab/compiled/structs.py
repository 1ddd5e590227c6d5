"""Groups of arrays and numbers that compiled code passes around as one pointer.

Numba copies a tuple of arrays word by word at every call, and counts references to a jitclass. Either
would cost more than a step of descent does.
"""

from struct import Struct as Layout
from typing import Any, ClassVar, dataclass_transform, get_type_hints

from llvmlite import ir
from numba import typeof, types
from numba.core import cgutils
from numba.core.typing.templates import AttributeTemplate
from numba.extending import (
    NativeValue,
    infer_getattr,
    intrinsic,
    lower_getattr_generic,
    lower_setattr_generic,
    models,
    register_model,
    unbox,
)

from descentlab.compiled.kernels import Kernel, numba_type

_WORD = ir.IntType(64)


class StructType(types.Type):
    def __init__(self, name: str, fields: dict[str, Any]) -> None:
        self.fields = fields
        self.offsets = {}
        self.words = 0
        for field, kind in fields.items():
            self.offsets[field] = self.words
            # Numba's array is five words, then its shape and its strides.
            self.words += 5 + 2 * kind.ndim if isinstance(kind, types.Array) else 1
        super().__init__(name)

    @property
    def key(self) -> Any:
        return self.name, tuple(self.fields.items())


@register_model(StructType)
class _StructModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: StructType) -> None:
        super().__init__(manager, kind, _WORD.as_pointer())


@infer_getattr
class _StructFields(AttributeTemplate):
    key = StructType

    def generic_resolve(self, kind: StructType, field: str) -> Any:
        return kind.fields.get(field)


def _field_pointer(context: Any, builder: Any, kind: StructType, struct: Any, field: str) -> Any:
    word = builder.gep(struct, [_WORD(kind.offsets[field])], inbounds=True)
    return builder.bitcast(word, context.get_value_type(kind.fields[field]).as_pointer())


def _load_fixed(builder: Any, pointer: Any, kind: Any) -> Any:
    """Arrays and inner structs are never replaced. Saying so, word by word, lets loops vectorise."""
    if not isinstance(kind, ir.Aggregate):
        word = builder.load(pointer)
        word.set_metadata("invariant.load", builder.module.add_metadata([]))
        if kind == _WORD:  # A size, so no index below it needs a test for being negative.
            word.set_metadata("range", builder.module.add_metadata([_WORD(0), _WORD(2**40)]))
        return word
    value = kind(None)
    for place, part in enumerate(kind.elements):
        loaded = _load_fixed(builder, cgutils.gep_inbounds(builder, pointer, 0, place), part)
        value = builder.insert_value(value, loaded, place)
    return value


@lower_getattr_generic(StructType)
def _load_field(context: Any, builder: Any, kind: StructType, struct: Any, field: str) -> Any:
    pointer = _field_pointer(context, builder, kind, struct, field)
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
    return NativeValue(boxing.builder.bitcast(pointer, _WORD.as_pointer()))


@intrinsic
def _write(_typing: Any, words: Any, values: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        memory = cgutils.create_struct_proxy(words)(context, builder, value=args[0]).data
        builder.store(args[1], builder.bitcast(memory, args[1].type.as_pointer()))
        return builder.ptrtoint(memory, _WORD)

    return types.int64(words, values), generate


def _packer(kind: StructType) -> Kernel[..., int]:
    def pack(words: Any, values: Any) -> int:
        return _write(words, values)

    pack.__qualname__ = f"pack_{kind.name}"
    stored = [types.int64 if isinstance(field, StructType) else field for field in kind.fields.values()]
    return Kernel(pack, types.int64(typeof(bytearray()), types.Tuple(stored)), brief=True)


def _number_property(offset: int, kind: Any) -> property:
    layout = Layout("d" if kind == types.float64 else "q")

    def read(instance: "Struct") -> Any:
        return layout.unpack_from(instance._words, 8 * offset)[0]

    def write(instance: "Struct", value: float) -> None:
        layout.pack_into(instance._words, 8 * offset, value)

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
        for name in self._inner:
            values[name] = values[name].address
        self._words = bytearray(8 * self._numba_type_.words)
        self.address: int = self._pack.compiled(self._words, tuple(values.values()))
