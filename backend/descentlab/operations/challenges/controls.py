"""The settings that a challenge can leave free, and whether an attempt kept to them."""

from typing import Any

from descentlab.messages import say
from descentlab.messages.errors import InputError
from descentlab.methods.method import Method
from descentlab.operations.challenges.models import Control
from descentlab.operations.explore.rates.scans import momentum_setting
from descentlab.operations.runs.models import RunRequest
from descentlab.schema.patches import difference
from descentlab.schema.validation import printable

_CHOICES = ("optimizer", "schedule")


def controls_of(method: Method) -> list[Control]:
    """The method's numbers, and then its choices. Allowing a choice allows its numbers too."""
    paths = [
        f"{part}.{name}"
        for part in _CHOICES
        for name, value in getattr(method, part)
        if type(value) in (int, float)
    ]
    paths += ["batch_size"] * (method.variant == "minibatch")
    names = [path.rpartition(".")[2] for path in paths]
    labels = [say(f"page.parameter_{name}") for name in names]
    numbers = [
        Control(name=path, label=f"{label} ({name})" if labels.count(label) > 1 else label)
        for path, name, label in zip(paths, names, labels, strict=True)
    ]
    rate, *choices = (Control(name=name, label=say(f"page.{name}")) for name in ("learning_rate", *_CHOICES))
    return [rate, *numbers, *choices]


def allowed(method: Method, asked: list[str] | None) -> list[str]:
    """In the order of the controls. `momentum` stands for `optimizer.momentum`, and so on."""
    offered = [control.name for control in controls_of(method)]
    if asked is None:
        return [
            name for name in offered if name in ("learning_rate", f"optimizer.{momentum_setting(method)}")
        ]
    chosen = set()
    for index, name in enumerate(asked):
        if not (found := [each for each in offered if name in (each, each.rpartition(".")[2])]):
            raise InputError(
                "challenge.unknown_control",
                ("allow", index),
                name=printable(name),
                offered=", ".join(offered),
            )
        chosen.add(found[0])
    return [
        name for name in offered if name in chosen and ("." not in name or name.split(".")[0] not in chosen)
    ]


def _paths(patch: Any, within: tuple[str, ...] = ()) -> list[tuple[str, ...]]:
    if not isinstance(patch, dict):
        return [within]
    return [path for name, inner in patch.items() for path in _paths(inner, (*within, name))]


def check_changes(given: RunRequest, attempt: RunRequest, allow: list[str]) -> None:
    """Both are filled in."""
    free = [("max_points",), *(("method", *name.split(".")) for name in allow)]
    if "optimizer" in allow and attempt.method.line_search == attempt.method.optimizer.line_search:
        free += [("method", "line_search"), ("method", "c2")]
    for path in _paths(difference(given.model_dump(), attempt.model_dump())):
        if not any(path[: len(each)] == each for each in free):
            raise InputError("challenge.not_allowed", ("attempt", *path), field=printable(".".join(path)))
