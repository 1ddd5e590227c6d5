"""Seeded problems whose numbers stay round, so that they can be worked by hand.

Links name a problem by its kind, seed and edition. So a kind's draws may change only with a new edition.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from math import ceil, copysign, sqrt
from random import Random
from typing import Any, NamedTuple, Self, TypeVar

from descentlab.operations.steps.models import PracticeKind, PracticeRequest, Quantity

T = TypeVar("T")
_COORDINATES = (-3, -2, -1, 1, 2, 3)
_SMALL = (-2, -1, 1, 2)
_RATES = (0.1, 0.05)
_STEEPEST = 12  # Of a gradient whose entries get squared, or that is followed to its full length.


class Draws:
    def __init__(self, request: PracticeRequest) -> None:
        self._random = Random(f"{request.kind} {request.seed}")

    def pick(self, options: Sequence[T]) -> T:
        # Of Random's methods, only this one is promised to give the same numbers in every Python.
        return options[int(self._random.random() * len(options))]

    def point(self, size: int) -> list[int]:
        return [self.pick(_COORDINATES) for _ in range(size)]


@dataclass
class Task:
    problem: dict[str, Any]
    start: list[int]
    method: dict[str, Any]
    words: dict[str, Any] = field(default_factory=dict)  # For the question.
    step: int = 0
    quantity: Quantity = "point"
    names: list[str] | None = None
    window: dict[str, list[int]] | None = None


def _polynomial(terms: dict[str, int]) -> str:
    parts = (
        f"{'-' if c < 0 else '+'} {abs(c) if abs(c) != 1 else ''}{term}" for term, c in terms.items() if c
    )
    return " ".join(parts).removeprefix("+ ")


def _function(terms: dict[str, int], start: list[int], **method: Any) -> Task:
    formula = _polynomial(terms)
    shown = re.sub("^- ", "-", formula).replace("^2", "²").replace("^3", "³")
    return Task({"kind": "function", "formula": formula}, start, method, {"formula": shown})


class _Bowl(NamedTuple):
    """ax² + cxy + by² + dx + ey."""

    a: int
    b: int
    c: int
    d: int
    e: int
    start: list[int]

    @classmethod
    def drawn(cls, draws: Draws) -> Self:
        """Convex, with a cross term, and with no entry of the first gradient 0: every slip then shows."""
        while True:
            a, b, c = draws.pick((1, 2, 3)), draws.pick((2, 3)), draws.pick(_SMALL)
            bowl = cls(a, b, c, draws.pick((-4, -2, 0, 2)), draws.pick((-2, 0, 0, 4)), draws.point(2))
            if all(bowl.gradient(bowl.start)):
                return bowl

    def gradient(self, point: Sequence[float]) -> tuple[float, float]:
        x, y = point
        return 2 * self.a * x + self.c * y + self.d, 2 * self.b * y + self.c * x + self.e

    def task(self, **method: Any) -> Task:
        terms = {"x^2": self.a, "xy": self.c, "y^2": self.b, "x": self.d, "y": self.e}
        return _function(terms, self.start, **method)


def _bowl(draws: Draws, **method: Any) -> Task:
    return _Bowl.drawn(draws).task(**({"learning_rate": draws.pick(_RATES)} | method))


def _gradient(draws: Draws) -> Task:
    task = _bowl(draws)
    task.quantity = "gradient"
    return task


def _first_three_variables(draws: Draws) -> Task:
    terms = {term: draws.pick((1, 2)) for term in ("x^2", "xy", "yz", "z^3")}
    return _function(terms, [draws.pick((1, 2)) for _ in "xyz"], learning_rate=0.1)


def _second_step(draws: Draws, **method: Any) -> Task:
    task = _bowl(draws, learning_rate=0.1, **method)
    task.step = 1
    return task


def _schedule(draws: Draws) -> Task:
    return _second_step(draws, schedule={"name": "time", "decay": 1})


def _momentum(draws: Draws) -> Task:
    momentum = draws.pick((0.5, 0.8, 0.9))
    task = _second_step(draws, optimizer={"name": "momentum", "momentum": momentum})
    task.words["momentum"] = momentum
    return task


def _fit(xs: list[int], ys: list[int], start: list[int], **method: Any) -> Task:
    problem = {"kind": "regression", "data": {"x": xs, "y": ys}, "target": "y", "features": ["x"]}
    points = ", ".join(f"({x}, {y})" for x, y in zip(xs, ys, strict=True))
    return Task(problem | {"scaling": "none"}, start, method, {"points": points}, names=["b", "m"])


def _line(draws: Draws, **method: Any) -> Task:
    xs = draws.pick(([1, 0, 2, 3], [2, -1, 0, 1], [-1, 0, 1, 2], [2, 0, 1, 3]))
    start = [draws.pick((-1, 0)), draws.pick((0, 1))]
    # Every point lies above the first line, so that no residual is 0.
    ys = [start[0] + (start[1] + 1) * x + draws.pick((2, 3, 4)) for x in xs]
    return _fit(xs, ys, start, learning_rate=0.1, **method)


def _first_newton(draws: Draws) -> Task:
    """The start is chosen to make f″ a number that divides into a short decimal."""
    x, a = draws.pick(((1, 1), (1, 2), (2, -1), (2, -2), (2, 4), (3, 1), (3, -4)))
    terms = {"x^3": 1, "x^2": a, "x": draws.pick((-9, -6, -3, -2))}
    return _function(terms, [x], optimizer="newton", learning_rate=1)


def _newton(draws: Draws) -> Task:
    """A cubic with a minimum, from a start where f″ is positive and divides into a short decimal."""
    while True:
        a, x = draws.pick(_SMALL), draws.pick((-4, *_COORDINATES, 4))
        curvature, c = draws.pick((2, 4, 8, 10, 20)), draws.pick(range(-15, 16))
        b = curvature // 2 - 3 * a * x
        slope = 3 * a * x**2 + 2 * b * x + c
        if 0 < abs(b) <= 15 and 0 < abs(slope) <= 3 * curvature and b**2 > 3 * a * c:
            break
    task = _function({"x^3": a, "x^2": b, "x": c}, [x], optimizer="newton", learning_rate=1)
    reach = ceil(1.5 * abs(slope) / curvature)  # Further out, the cubic would dwarf its dip.
    task.window = {"x": [x - reach, x + reach]}
    return task


def _three_variables(draws: Draws) -> Task:
    while True:
        a, b, c, d = draws.pick((1, 2, 3)), draws.pick(_SMALL), draws.pick(_SMALL), draws.pick((1, 2))
        x, y, z = (draws.pick(_SMALL) for _ in "xyz")
        if 2 * a * x + b * y and b * x + c * z and c * y + 3 * d * z**2:
            return _function({"x^2": a, "xy": b, "yz": c, "z^3": d}, [x, y, z], learning_rate=0.1)


def _rows_in_order(draws: Draws, **method: Any) -> Task:
    """No x and no first residual is 0, so that any row moves both parameters."""
    xs = list(_COORDINATES)  # With a larger x, a rate of 0.1 would diverge.
    xs = [xs.pop(draws.pick(range(len(xs)))) for _ in range(4)]
    b, m = draws.pick(range(-3, 4)), draws.pick(range(-2, 3))
    ys = [b + m * x + draws.pick((-4, *_COORDINATES, 4)) for x in xs]
    return _fit(xs, ys, [b, m], sampling="in_order", **method)


def _minibatch(draws: Draws) -> Task:
    task = _rows_in_order(draws, variant="minibatch", batch_size=2, learning_rate=0.1)
    task.step = 1
    return task


def _adam(draws: Draws) -> Task:
    """The first step moves each parameter by η, so the second gradient is round too.

    The second moves one by a share of η that can't be guessed, which the usual β₁ and β₂ would seldom give.
    """
    beta1, beta2, rate = draws.pick((0.5, 0.6, 0.8)), draws.pick((0.8, 0.9)), draws.pick((0.5, 1))
    while True:
        bowl = _Bowl.drawn(draws)
        first = bowl.gradient(bowl.start)
        second = bowl.gradient([w - copysign(rate, g) for w, g in zip(bowl.start, first, strict=True)])
        pairs = list(zip(first, second, strict=True))
        means = [(beta1 * old + new) / (1 + beta1) for old, new in pairs]
        squares = [(beta2 * old * old + new * new) / (1 + beta2) for old, new in pairs]
        shares = [abs(mean) / sqrt(square) for mean, square in zip(means, squares, strict=True)]
        if max(map(abs, first)) <= _STEEPEST and all(second) and 0.13 < min(shares) < 0.87:
            break
    task = bowl.task(optimizer={"name": "adam", "beta1": beta1, "beta2": beta2}, learning_rate=rate)
    task.step = 1
    task.words |= {"beta1": beta1, "beta2": beta2}
    return task


def _line_search(draws: Draws) -> Task:
    """No trial comes near a tie, so the first α that lowers f is the first that meets Armijo's condition."""
    while True:
        bowl = _Bowl.drawn(draws)
        p, q = bowl.gradient(bowl.start)
        # f is back at its first height at this α.
        level = (p**2 + q**2) / (bowl.a * p**2 + bowl.c * p * q + bowl.b * q**2)
        is_clear = all(abs(level / alpha - 1) > 0.02 for alpha in (1, 1 / 2, 1 / 4))
        if max(abs(p), abs(q)) <= _STEEPEST and level < 1 and is_clear:
            return bowl.task(learning_rate=1, line_search="backtracking")


KINDS: dict[PracticeKind, Callable[[Draws], Task]] = {
    "gradient": _gradient,
    "step": _bowl,
    "three_variables": _three_variables,
    "second_step": _second_step,
    "schedule": _schedule,
    "momentum": _momentum,
    "line": _line,
    "one_row": lambda draws: _rows_in_order(draws, variant="stochastic", learning_rate=draws.pick(_RATES)),
    "minibatch": _minibatch,
    "line_search": _line_search,
    "newton": _newton,
    "adam": _adam,
}
_FIRST_EDITION = KINDS | {
    "three_variables": _first_three_variables,
    "one_row": lambda draws: _line(draws, variant="stochastic", sampling="in_order"),
    "newton": _first_newton,
}


def task_of(request: PracticeRequest) -> Task:
    return (_FIRST_EDITION if request.edition == 1 else KINDS)[request.kind](Draws(request))
