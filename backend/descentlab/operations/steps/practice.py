"""Seeded problems whose numbers stay round, so that they can be worked by hand."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import Any, TypeVar

from descentlab.messages import say
from descentlab.operations.catalog.models import Option
from descentlab.operations.context import Context
from descentlab.operations.runs.models import RunRequest
from descentlab.operations.steps.models import PracticeAnswer, PracticeKind, PracticeRequest, Quantity

T = TypeVar("T")
_STEPS = 10  # The run goes on a little, so that the picture shows where it is heading.
_COORDINATES = (-3, -2, -1, 1, 2, 3)
_RATES = (0.1, 0.05)
_WRITTEN = str.maketrans({"-": "−", "[": "(", "]": ")"})


class _Draws:
    def __init__(self, request: PracticeRequest) -> None:
        self._random = Random(f"{request.kind} {request.seed}")

    def pick(self, options: Sequence[T]) -> T:
        # Of Random's methods, only this one is promised to give the same numbers in every Python.
        return options[int(self._random.random() * len(options))]

    def point(self, size: int) -> list[int]:
        return [self.pick(_COORDINATES) for _ in range(size)]


@dataclass
class _Task:
    problem: dict[str, Any]
    start: list[int]
    method: dict[str, Any]
    words: dict[str, Any] = field(default_factory=dict)  # For the question.
    step: int = 0
    quantity: Quantity = "point"
    names: list[str] | None = None


def _polynomial(terms: dict[str, int]) -> str:
    parts = (
        f"{'-' if c < 0 else '+'} {abs(c) if abs(c) != 1 else ''}{term}" for term, c in terms.items() if c
    )
    return " ".join(parts).removeprefix("+ ")


def _function(terms: dict[str, int], start: list[int], **method: Any) -> _Task:
    formula = _polynomial(terms)
    shown = formula.replace("^2", "²").replace("^3", "³")
    return _Task({"kind": "function", "formula": formula}, start, method, {"formula": shown})


def _bowl(draws: _Draws, **method: Any) -> _Task:
    """Convex, with a cross term, and with no entry of the first gradient 0: every slip then shows."""
    while True:
        a, b, c = draws.pick((1, 2, 3)), draws.pick((2, 3)), draws.pick((-2, -1, 1, 2))
        d, e, (x, y) = draws.pick((-4, -2, 0, 2)), draws.pick((-2, 0, 0, 4)), draws.point(2)
        if 2 * a * x + c * y + d and 2 * b * y + c * x + e:
            terms = {"x^2": a, "xy": c, "y^2": b, "x": d, "y": e}
            return _function(terms, [x, y], **({"learning_rate": draws.pick(_RATES)} | method))


def _gradient(draws: _Draws) -> _Task:
    task = _bowl(draws)
    task.quantity = "gradient"
    return task


def _three_variables(draws: _Draws) -> _Task:
    terms = {term: draws.pick((1, 2)) for term in ("x^2", "xy", "yz", "z^3")}
    return _function(terms, [draws.pick((1, 2)) for _ in "xyz"], learning_rate=0.1)


def _second_step(draws: _Draws, **method: Any) -> _Task:
    task = _bowl(draws, learning_rate=0.1, **method)
    task.step = 1
    return task


def _schedule(draws: _Draws) -> _Task:
    return _second_step(draws, schedule={"name": "time", "decay": 1})


def _momentum(draws: _Draws) -> _Task:
    momentum = draws.pick((0.5, 0.8, 0.9))
    task = _second_step(draws, optimizer={"name": "momentum", "momentum": momentum})
    task.words["momentum"] = momentum
    return task


def _line(draws: _Draws, **method: Any) -> _Task:
    xs = draws.pick(([1, 0, 2, 3], [2, -1, 0, 1], [-1, 0, 1, 2], [2, 0, 1, 3]))
    start = [draws.pick((-1, 0)), draws.pick((0, 1))]
    # Every point lies above the first line, so that no residual is 0.
    ys = [start[0] + (start[1] + 1) * x + draws.pick((2, 3, 4)) for x in xs]
    problem = {"kind": "regression", "data": {"x": xs, "y": ys}, "target": "y", "features": ["x"]}
    points = ", ".join(f"({x}, {y})" for x, y in zip(xs, ys, strict=True))
    method["learning_rate"] = 0.1
    return _Task(problem | {"scaling": "none"}, start, method, {"points": points}, names=["b", "m"])


def _newton(draws: _Draws) -> _Task:
    """The start is chosen to make f″ a number that divides into a short decimal."""
    x, a = draws.pick(((1, 1), (1, 2), (2, -1), (2, -2), (2, 4), (3, 1), (3, -4)))
    terms = {"x^3": 1, "x^2": a, "x": draws.pick((-9, -6, -3, -2))}
    return _function(terms, [x], optimizer="newton", learning_rate=1)


KINDS: dict[PracticeKind, Callable[[_Draws], _Task]] = {
    "gradient": _gradient,
    "step": _bowl,
    "three_variables": _three_variables,
    "second_step": _second_step,
    "schedule": _schedule,
    "momentum": _momentum,
    "line": _line,
    "one_row": lambda draws: _line(draws, variant="stochastic", sampling="in_order"),
    "newton": _newton,
}


def practice(request: PracticeRequest, context: Context) -> PracticeAnswer:
    """A problem with round numbers to work by hand, and the run to check the answer against."""
    task = KINDS[request.kind](_Draws(request))
    start = task.start if len(task.start) > 1 else task.start[0]
    words = task.words | {"start": start, "rate": task.method["learning_rate"]}
    steps = 2 if request.kind == "three_variables" else _STEPS  # A cubic soon falls out of the picture.
    run = {"problem": task.problem, "start": task.start, "method": task.method, "stop": {"max_steps": steps}}
    return PracticeAnswer(
        question=say(
            f"practice.{request.kind}_question", **{k: str(v).translate(_WRITTEN) for k, v in words.items()}
        ),
        request=RunRequest.model_validate(run),
        step=task.step,
        quantity=task.quantity,
        names=task.names,
        kinds=[
            Option(name=kind, label=say(f"practice.{kind}"), summary=say(f"practice.{kind}_summary"))
            for kind in KINDS
        ],
    )
