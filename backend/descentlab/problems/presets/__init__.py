"""Ready-made functions. Each is an entry in a TOML file of this folder, and never code."""

import tomllib
from functools import cache
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field

from descentlab.formula.formula import parse_function
from descentlab.formula.words import nearest
from descentlab.messages import Text
from descentlab.messages.errors import InputError
from descentlab.schema.modelling import Answer

_FILES = ("two_variables.toml", "one_variable.toml", "many_variables.toml")


class Preset(BaseModel):
    """`start`, `view` and each of `minima` are in the order of the formula's parameters."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    name: str
    label: Text
    summary: Text
    formula: str
    start: list[float]
    view: list[tuple[float, float]]
    minima: list[list[float]] = []


class PresetEntry(Answer):
    name: str = Field(description="The value for a problem's `preset`.")
    label: str
    summary: str = Field(description="One line on what the function shows.")
    formula: str
    parameters: list[str]
    start: list[float] = Field(description="The default start, in the order of `parameters`.")
    view: list[tuple[float, float]] = Field(description="The range worth drawing, for each parameter.")
    minima: list[list[float]] = Field(
        description="Known minima, lowest first. Of a function with very many, only the global one."
    )


@cache
def presets() -> dict[str, Preset]:
    files = [tomllib.loads((Path(__file__).parent / name).read_text(encoding="utf-8")) for name in _FILES]
    return {name: Preset(name=name, **entry) for file in files for name, entry in file.items()}


def find_preset(name: str) -> Preset:
    if name not in presets():
        shown = name[:60].encode(errors="backslashreplace").decode()
        suggestion = nearest(name, presets(), 0.0)
        raise InputError("formula.unknown_preset", ("problem", "preset"), name=shown, suggestion=suggestion)
    return presets()[name]


def preset_entries() -> list[PresetEntry]:
    """In the current language."""
    return [
        PresetEntry(
            **dict(preset) | {"label": str(preset.label), "summary": str(preset.summary)},
            parameters=list(parse_function(preset.formula).parameters),
        )
        for preset in presets().values()
    ]
