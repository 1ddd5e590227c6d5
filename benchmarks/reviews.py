"""How often a review is right, on students' code that is run on seeded functions and tables.

    python -m benchmarks.reviews [FIRST_SEED [COUNT]]

Each seed draws a problem, a start, a rate, a length and a way of printing. It reviews right code, and code
with a bug. The bug's true first step is where its path leaves that of the code it should have been, both in
float64. Each fault is printed with its seed, and then the exit code is 1.
"""

import sys
from collections import Counter
from collections.abc import Iterator
from itertools import count
from typing import Any

import numpy as np

from descentlab import review
from tests.operations.reviews import students
from tests.operations.reviews.students import Bug, path_of, with_gradient, with_options

FUNCTIONS = {
    "100(y - x^2)^2 + (1 - x)^2": lambda x, y: [400 * x * (x * x - y) + 2 * (x - 1), 200 * (y - x * x)],
    "(x + 2y - 7)^2 + (2x + y - 5)^2": lambda x, y: [10 * x + 8 * y - 34, 8 * x + 10 * y - 38],
    "sin(2x) cos(y) + 0.1(x^2 + y^2)": lambda x, y: [
        2 * np.cos(2 * x) * np.cos(y) + 0.2 * x,
        0.2 * y - np.sin(2 * x) * np.sin(y),
    ],
    "e^(x + y) + e^(x - y) + e^(-x)": lambda x, y: [
        np.exp(x + y) + np.exp(x - y) - np.exp(-x),
        np.exp(x + y) - np.exp(x - y),
    ],
    "x^4 - 3x^2 + x": lambda x: [4 * x**3 - 6 * x + 1],
    "abs(x) + 2abs(y - x)": lambda x, y: [np.sign(x) - 2 * np.sign(y - x), 2 * np.sign(y - x)],
    "(x - 300)^2 + 3y^2 + y z + z^2": lambda x, y, z: [2 * (x - 300), 6 * y + z, y + 2 * z],
}
FORMS = students.FORMS | {
    "two decimals": (np.float64, lambda path: path.round(2)),
    "float32 to four decimals": (np.float32, lambda path: path.round(4)),
}


def amsgrad(grad: Any, w: Any, lr: float) -> Iterator[Any]:
    m = v = most = 0 * w
    for t in count(1):
        g = grad(w)
        m, v = 0.9 * m + 0.1 * g, 0.999 * v + 0.001 * g * g
        most = np.maximum(most, v)
        yield (w := w - lr * m / (1 - 0.9**t) / (np.sqrt(most / (1 - 0.999**t)) + 1e-8))


def adadelta(grad: Any, w: Any, lr: float) -> Iterator[Any]:
    s = u = 0 * w
    while True:
        g = grad(w)
        s = 0.9 * s + 0.1 * g * g
        d = np.sqrt((u + 1e-6) / (s + 1e-6)) * g
        u = 0.9 * u + 0.1 * d * d
        yield (w := w - lr * d)


def lion(grad: Any, w: Any, lr: float, kept: float = 0.99) -> Iterator[Any]:
    m = 0 * w
    while True:
        g = grad(w)
        w, m = w - lr * np.sign(0.9 * m + 0.1 * g), kept * m + (1 - kept) * g
        yield w


def halving(grad: Any, w: Any, lr: float, first: int = 0) -> Iterator[Any]:
    for t in count(first):
        yield (w := w - lr * 0.5 ** (t // 4) * grad(w))


def averaged_velocity(grad: Any, w: Any, lr: float) -> Iterator[Any]:
    return students.momentum(grad, w, 0.1 * lr)


RIGHT = students.RIGHT | {
    "amsgrad": (amsgrad, {"optimizer": "amsgrad"}),
    "adadelta": (adadelta, {"optimizer": "adadelta"}),
    "lion": (lion, {"optimizer": "lion"}),
    "halving": (halving, {"schedule": "step", "factor": 0.5, "every": 4, "per": "step"}),
}
WRONG = students.WRONG | {
    "halves early": Bug(with_options(halving, first=1), "halving", 3, None, ""),
    "averaged velocity": Bug(averaged_velocity, "momentum", 0, None, ""),
    "betas swapped": Bug(with_options(students.adam, b1=0.999, b2=0.9), "adam", 1, None, ""),
    "t from 2": Bug(with_options(students.adam, times=range(2, 999)), "adam", 0, None, ""),
    "Adam uphill": Bug(with_gradient(students.adam, np.negative), "adam", 0, "wrong_sign", ""),
    "momentum for Nesterov": Bug(students.momentum, "nesterov", 0, None, ""),
    "clipped": Bug(with_gradient(students.descent, lambda g: g.clip(-1, 1)), "descent", 0, None, ""),
    "Lion with one β": Bug(with_options(lion, kept=0.9), "lion", 0, None, ""),
}


class Task:
    def __init__(self, seed: int) -> None:
        draw = self.draw = np.random.default_rng(seed)
        self.form, self.steps = self.pick(FORMS), int(draw.choice([5, 20, 100, 300]))
        self.rate = float(draw.choice([0.001, 0.003, 0.01, 0.05, 0.1]))
        self.formula = self.pick(FUNCTIONS) if draw.random() < 0.65 else None
        if self.formula:
            self.settings: dict[str, Any] = {}
            self.start = draw.uniform(-2, 2, FUNCTIONS[self.formula].__code__.co_argcount)
            self.start = self.start.round(draw.choice([1, 16]))
            self.rate /= 30 if self.formula.startswith("100") else 1
            return
        self.x = draw.normal(
            draw.normal(size=(size := draw.integers(1, 7))), 1, (draw.integers(20, 90), size)
        )
        self.y = self.x @ draw.normal(size=size) + draw.normal(size=len(self.x))
        self.is_logistic, self.batch = draw.random() < 0.5, int(draw.choice([1, 8, len(self.x)]))
        self.y = (self.y > np.median(self.y)) * 1.0 if self.is_logistic else self.y
        self.start = draw.normal(size=size + 1) * draw.integers(2)
        model = "logistic" if self.is_logistic else "linear"
        self.settings = {"data": (self.x, self.y), "model": model, "scaling": "none"}
        self.settings |= {"variant": "minibatch", "batch_size": self.batch}

    def pick(self, named: dict[str, Any]) -> str:
        return list(named)[self.draw.integers(len(named))]

    def path(self, code: Any, kind: Any) -> Any:
        """A table's batch moves on with each point that the code yields."""
        done = [0]

        def gradient(w: Any) -> Any:
            if self.formula:
                return np.array(FUNCTIONS[self.formula](*w), kind)
            first = done[0] % -(-len(self.x) // self.batch) * self.batch
            x = np.insert(self.x[first : first + self.batch], 0, 1, axis=1).astype(kind)
            y = self.y[first : first + self.batch].astype(kind)
            return x.T @ (1 / (1 + np.exp(-x @ w)) - y if self.is_logistic else 2 * (x @ w - y)) / len(y)

        def counting(*arguments: Any) -> Iterator[Any]:
            for done[0], w in enumerate(code(*arguments), 1):
                yield w

        return path_of(counting, gradient, self.start.astype(kind), self.rate, self.steps)

    def review(self, code: Any, settings: dict[str, Any]) -> Any:
        kind, written = FORMS[self.form]
        path = written(self.path(code, kind))
        return review(self.formula, path, learning_rate=self.rate, **self.settings, **settings)


def examine(seed: int) -> Iterator[tuple[str, bool, str]]:
    """What is counted, whether it is a fault, and a line about it."""
    task = Task(seed)
    where = f"on {task.formula or 'a table'} at {task.rate:g}, {task.steps} steps, {task.form}"
    found = task.review(*RIGHT[name := task.pick(RIGHT)])
    outcome = "accepted" if found.agrees else "rejected"
    yield f"Right code, {outcome}", not found.agrees, f"{name} {where}: {found.message}"

    bug = WRONG[name := task.pick(WRONG)]
    meant, settings = RIGHT[bug.meant]
    right, wrong = task.path(meant, np.float64), task.path(bug.code, np.float64)
    gaps = np.nan_to_num(abs(right - wrong), nan=np.inf).max(axis=1)[1:]
    if not (gaps > 1e-12).any():
        return
    first, found = int((gaps > 1e-12).argmax()), task.review(bug.code, settings)
    # What the numbers can't show: two units of the last digit printed, or float32's share of a step.
    size, step = abs(right[: first + 2]).max(), abs(right[first + 1] - right[first]).max()
    unit = {"two": 1e-2, "four": 1e-4, "six": 1e-5 * size}
    blur = 2 * sum(unit.get(word, 0) for word in task.form.split()) + 2e-6 * size + 2e-4 * step
    outcome = "found at its first wrong step"
    if found.first_difference != first:
        outcome = (
            "missed" if found.agrees else "found later" if found.first_difference > first else "too early"
        )
        outcome += ", and that step is within the precision" * bool(
            gaps[first] <= blur and outcome != "too early"
        )
    is_fault = outcome in ("missed", "found later", "too early")
    yield (
        f"A bug, {outcome}",
        is_fault,
        f"{name} {where}, off by {gaps[first]:.2g} at {first}: {found.message}",
    )
    if bug.slip or found.slip:
        outcome = "named" if found.slip == bug.slip else "another named" if found.slip else "not named"
        yield f"A slip, {outcome}", outcome == "another named", f"{name} {where}: {found.message}"


@np.errstate(all="ignore")
def main(first: int = 10_000, seeds: int = 2_000) -> int:
    counted: Counter[str] = Counter()
    faults = 0
    for seed in range(first, first + seeds):
        for heading, is_fault, line in examine(seed):
            counted[heading] += 1
            faults += is_fault
            if is_fault:
                print(seed, heading, line)
    print("| Counted | Paths |\n| --- | --: |")
    for heading, number in sorted(counted.items()):
        print(f"| {heading} | {number:,} |")
    return int(faults > 0)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
