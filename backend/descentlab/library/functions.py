"""A Python function where a call takes a formula."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from descentlab.messages.errors import InputError
from descentlab.operations.runs.models import RunRequest
from descentlab.problems.function import FunctionSpec
from descentlab.problems.python_function import PythonSpec
from descentlab.runtime.limits import limits
from descentlab.schema.validation import validated

_TERMS = ("l1", "constraint")
PLACEHOLDER = {"kind": "function"}  # Stands in the body while the other settings are put into it.


def _parameters(start: Any, names: Any) -> tuple[str, ...]:
    """A function doesn't say how many numbers it takes, so the start does."""
    if names is None and (start is None or isinstance(start, str)):
        raise InputError("python.needs_start", ("start",))
    if names is None:
        count = len(list(start)) if np.iterable(start) else 1
        names = list(start) if isinstance(start, Mapping) else [f"w{index}" for index in range(count)]
    is_listed = isinstance(names, list | tuple) and all(isinstance(name, str) for name in names)
    if not (is_listed and 0 < len(set(names)) == len(names) <= limits().max_parameters):
        raise InputError("python.names", ("names",), limit=limits().max_parameters)
    return tuple(names)


def function_in(problem: Any, settings: dict[str, Any]) -> PythonSpec | None:
    """Of a callable, or of a result's `request`. It takes its own keywords out of `settings`."""
    gradient, names = settings.pop("gradient", None), settings.pop("names", None)
    if callable(problem):
        if gradient is not None and not callable(gradient):
            raise InputError("python.not_callable", ("gradient",), type=type(gradient).__name__)
        return PythonSpec.of(problem, gradient, _parameters(settings.get("start"), names))
    if gradient is not None or names is not None:
        raise InputError("python.needs_function", ("names" if gradient is None else "gradient",))
    inner = problem.get("problem") if isinstance(problem, Mapping) else None
    return inner if isinstance(inner, PythonSpec) else None


def put_function(body: dict[str, Any], function: PythonSpec) -> None:
    """Refuses the settings that would be about a formula or a table."""
    changed = [each.get("changes") or {} for each in body.get("methods", ()) if isinstance(each, dict)]
    varied = [str(axis.get("vary")) for axis in body.get("axes") or () if isinstance(axis, dict)]
    touched = any("problem" in each for each in changed) or any(
        name.startswith(("problem.", "constants.")) for name in varied
    )
    terms = {name: body["problem"].pop(name) for name in _TERMS if name in body["problem"]}
    if touched or body["problem"] != PLACEHOLDER:
        raise InputError("python.problem_is_fixed", ("problem",))
    checked = validated(FunctionSpec, terms)
    body["problem"] = function.model_copy(update={name: getattr(checked, name) for name in terms})


def as_body(request: RunRequest) -> dict[str, Any]:
    """As JSON has it, but for a Python function, which stays itself so that the body can be run again."""
    body = request.model_dump(mode="json")
    return body | {"problem": request.problem} if isinstance(request.problem, PythonSpec) else body


def require_formula(body: Mapping[str, Any]) -> None:
    """For what leaves this process."""
    if isinstance(body["problem"], PythonSpec):
        raise InputError("python.needs_formula", ("problem",))
