"""How a declaration's settings and state reach its compiled function, by name."""

from functools import cache
from typing import TYPE_CHECKING, Any, Literal, get_args, get_origin

import numpy as np

from descentlab.compiled.arrays import Vector
from descentlab.compiled.kernels import Callback
from descentlab.compiled.structs import Struct
from descentlab.schema.modelling import Declaration


class Own(Struct):
    """The settings and state of one optimizer or schedule, under the names that it declares.

    A setting such as `own.beta1` is a float. A choice is a flag for each option, such as
    `own.form_is_classical`. Each name in `scalars` is a float to assign to, and each in `state` is a vector.
    """

    def numbers(self, count: int) -> Vector:
        """A view of the settings and then the scalars, for the engine, which doesn't know their names."""
        return np.frombuffer(self._words, count=count)

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any: ...
        def __setattr__(self, name: str, value: float) -> None: ...


@cache
def setting_fields(declaration: type[Declaration]) -> dict[str, tuple[str, str | None]]:
    """For each setting of an `Own`, the request's field that it comes from, and the option that it flags."""
    fields: dict[str, tuple[str, str | None]] = {}
    for name, field in declaration.model_fields.items():
        if get_origin(field.annotation) is Literal and name != "name":
            fields |= {f"{name}_is_{option}": (name, option) for option in get_args(field.annotation)}
        elif name != "name" and field.annotation is not str:
            fields[name] = name, None
    return fields


def settings_of(chosen: Declaration) -> dict[str, float]:
    values = vars(chosen)
    return {
        name: float(values[field] if option is None else values[field] == option)
        for name, (field, option) in setting_fields(type(chosen)).items()
    }


def declare_own(declaration: type[Declaration], callback: Callback, kept: dict[str, Any]) -> type[Own]:
    """Makes the declaration's `Own`, and has the callback compiled for it. `kept` has its state's types."""
    annotations = callback.function.__annotations__
    if annotations.get("own") is not Own:
        raise TypeError(f"{callback.function.__qualname__} must take `own: Own`, and can't be inherited")
    fields = dict.fromkeys(setting_fields(declaration), float) | kept
    members = {"__annotations__": fields, "__module__": declaration.__module__}
    own = annotations["own"] = type(declaration.__name__, (Own,), members)
    return own
