"""The numbers of a problem, which an axis can vary: each value makes a problem of its own."""

from collections.abc import Iterator, Mapping
from typing import Any

from pydantic import BaseModel

from descentlab.messages.errors import InputError, Location
from descentlab.operations.runs.models import RunRequest
from descentlab.schema.patches import patched
from descentlab.schema.validation import validated


def _numbers(owner: Any, prefix: str) -> Iterator[tuple[str, bool]]:
    for name, value in dict(owner).items():
        if isinstance(value, BaseModel | Mapping):
            yield from _numbers(value, f"{prefix}{name}.")
        elif type(value) in (int, float):
            yield prefix + name, type(value) is int


def numbers_of(spec: BaseModel) -> dict[str, bool]:
    """Each one's path, such as `l2` or `constants.k`, and whether it is whole."""
    return dict(_numbers(spec, ""))


def with_number(request: RunRequest, name: str, value: float, loc: Location) -> RunRequest:
    patch: Any = value
    for step in reversed(name.split(".")):
        patch = {step: patch}
    spec = request.problem
    try:  # Without its table, which would take long to validate for every cell.
        changed = validated(type(spec), patched(spec.model_dump(exclude={"data"}), patch))
    except InputError:
        raise InputError("run.axis_out_of_range", loc, name=name, value=value) from None
    problem = spec.model_copy(update={key: getattr(changed, key) for key in patch})
    return request.model_copy(update={"problem": problem})
