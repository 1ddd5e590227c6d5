"""What a figure and its runs are called."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import Any

from descentlab.messages import say
from descentlab.methods.method import Method
from descentlab.methods.starters import STARTERS
from descentlab.operations.runs.models import RunAnswer, RunRequest
from descentlab.problems.function import FunctionSpec
from descentlab.problems.presets import find_preset
from descentlab.problems.python_function import PythonSpec

_LONGEST_TITLE = 90


def number(value: float | None) -> str:
    return "–" if value is None else f"{value:.6g}"


def problem_title(request: RunRequest) -> str:
    problem = request.problem
    if isinstance(problem, PythonSpec):
        title = problem.title
    elif isinstance(problem, FunctionSpec):
        title = str(find_preset(problem.preset).label) if problem.preset else str(problem.formula)
    else:
        features = ", ".join(problem.features or ())
        title = say("library.model", model=problem.model.label, target=problem.target, features=features)
    return title[:_LONGEST_TITLE] + "…" * (len(title) > _LONGEST_TITLE)


def method_name(method: Method, with_variant: bool) -> str:
    rule = method.optimizer.text()
    named = next((starter for starter in STARTERS.values() if starter.rule == rule), method.optimizer)
    return str(named.label) + f" · {say(f'choices.{method.variant}')}" * with_variant


def _numbers_and_names(fields: dict[str, Any]) -> dict[str, Any]:
    """A request's single values, by their last names."""
    found: dict[str, Any] = {}
    for name, value in fields.items():
        if isinstance(value, dict):
            found |= {name if key == "name" else key: each for key, each in _numbers_and_names(value).items()}
        elif not isinstance(value, list):
            found[name] = value
    return found


def _names(answers: Sequence[RunAnswer], given: Sequence[str | None]) -> list[str]:
    """The label given, or else the optimizer's name and what sets the run's problem apart."""
    methods = [answer.request.method for answer in answers]
    mixed = len({method.variant for method in methods}) > 1
    problems = [_numbers_and_names(a.request.problem.model_dump(exclude={"data"})) for a in answers]
    names = []
    for method, problem, label in zip_longest(methods, problems, given):
        apart = [
            f"{name} = {number(value) if isinstance(value, float) else value}"
            for name, value in problem.items()
            if value is not None and any(other.get(name, value) != value for other in problems)
        ]
        names.append(label or " · ".join([method_name(method, mixed), *apart]))
    return names


def _numbered(names: list[str]) -> list[str]:
    return [f"{name} {place}" if names.count(name) > 1 else name for place, name in enumerate(names, 1)]


def run_labels(answers: Sequence[RunAnswer], given: Sequence[str | None] = ()) -> list[str]:
    return _numbered(_names(answers, given))


def described_runs(answers: Sequence[RunAnswer], given: Sequence[str | None] = ()) -> list[str]:
    """For a legend that stands alone: each label with its rate, and all else in which the methods differ."""
    methods = [answer.request.method for answer in answers]
    shared = [_settings(method) for method in methods]
    described = []
    for label, method, own in zip(_names(answers, given), methods, shared, strict=True):
        apart = [text for name, text in own.items() if any(other.get(name, text) != text for other in shared)]
        described.append(
            " · ".join(dict.fromkeys([*label.split(" · "), *apart, f"η = {number(method.learning_rate)}"]))
        )
    return _numbered(described)


def _settings(method: Method) -> dict[str, str]:
    """In words, by their paths."""
    said = {"schedule": str(method.schedule.label)}
    said |= {name: f"{name} = {getattr(method, name)}" for name in ("line_search", "sampling")}
    for part in (method.optimizer, method.schedule, method):
        for name, value in part:
            if isinstance(value, int | float) and name != "learning_rate":
                said[f"{getattr(part, 'name', '')}.{name}"] = (
                    f"{name} = {value if isinstance(value, int) else number(value)}"
                )
    return said
