"""How a declaration's parameters reach compiled code."""

from functools import cache
from typing import Literal, get_args, get_origin

from descentlab.schema.modelling import Declaration


@cache
def setting_choices(declaration: type[Declaration]) -> dict[str, tuple[str, ...]]:
    """Each parameter in the order declared, with its choices if it is a choice."""
    return {
        name: get_args(field.annotation) if get_origin(field.annotation) is Literal else ()
        for name, field in declaration.model_fields.items()
        if name != "name"
    }


def settings_of(chosen: Declaration) -> list[float]:
    values = vars(chosen)
    return [
        choices.index(values[name]) if choices else values[name]
        for name, choices in setting_choices(type(chosen)).items()
    ]
