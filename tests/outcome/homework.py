"""Seeded homework: functions and lab curves as courses set them.

Each function is made in plain units, where the oracle works, and is handed to the product shifted, stretched,
multiplied and raised.
"""

import re
from typing import NamedTuple

import numpy as np

# In u. A, B are positive, and C has either sign.
ONE_VARIABLE = [
    "A*(u - C)^2",
    "u^3 - 3*A*u",
    "u^4 + C*u",
    "u^4 - A*u^2 + C*u/4",
    "(u - C)^4",
    "u^4/4 - u^3/3 - A*u^2",
    "exp(u) - A*u",
    "exp(A*u) + exp(-B*u)",
    "u^2*exp(-u)",
    "-u*exp(-u^2/A)",
    "-exp(-(u - C)^2/A)",
    "exp(-A*u)",
    "log(1 + exp(u)) - u/(1 + A)",
    "log(A + u^2)",
    "u - A*log(u)",
    "u*log(u)",
    "u + A/u",
    "(u + 1)^2/(A + u^2)",
    "u^2 + A*sin(3*u)",
    "cos(A*u) + u/10",
    "u*sin(u)",
    "abs(u - C)",
    "abs(u) + (u - C)^2/2",
    "abs(u^2 - A)",
    "sqrt(A + (u - C)^2)",
    "u - A*sqrt(u)",
]
TWO_VARIABLES = [
    "A*u^2 + B*v^2 + u*v/2 + C*u",
    "u^2 + 20*A*(v - C)^2",
    "(1 - u)^2 + 10*A*(v - u^2)^2",
    "(u^2 + v - 3)^2 + (u + v^2 - 2*A)^2",
    "u^3 + v^3 - 3*A*u*v",
    "u^4 + v^4 - 4*A*u*v",
    "u^2 - A*v^2",
    "(u^2 - A)^2 + B*v^2",
    "log(exp(u + A*v) + exp(u - B*v) + exp(-u))",
    "u*exp(-u^2 - A*v^2)",
    "sin(u)*cos(v) + (u^2 + v^2)/(5*A)",
    "abs(u) + u/2 + (v - C)^2/(3*A)",
    "abs(u - C) + A*abs(v)",
    "abs(u) - A*v^2",
    "sqrt((u - 1)^2 + (v - C)^2) + v/2",
    "u*v + A/u + B/v",
]
POSITIVE = ("log(u)", "sqrt(u)", "A/u")
LEFT_AS_NUMPY_HAS_IT = {name: getattr(np, name) for name in ("exp", "log", "sin", "cos", "sqrt", "abs")}


class Homework(NamedTuple):
    plain: str  # In u and v.
    plain_start: np.ndarray
    origin: np.ndarray  # x = origin + unit · u
    unit: float
    factor: float  # f = factor · plain + height
    height: float
    has_edge: bool
    l1: float = 0.0  # With the next, in plain units.
    constraint: dict | None = None

    @property
    def problem(self):
        problem = {"kind": "function", "formula": self.formula, "l1": self.l1 * self.factor / self.unit}
        if not self.constraint:
            return problem
        sizes = {
            name: self.unit * value for name, value in self.constraint.items() if name in ("radius", "total")
        }
        places = {
            name: [each if np.isfinite(each) else None for each in self.origin + self.unit * np.array(values)]
            for name, values in self.constraint.items()
            if name in ("low", "high", "center")
        }
        return problem | {"constraint": self.constraint | sizes | places}

    @property
    def formula(self):
        names = {"u": "x", "v": "y"}
        moved = dict(zip("uv", self.origin.tolist(), strict=False))

        def variable(match):
            name = names[match[0]]
            name = f"({name} - ({moved[match[0]]!r}))" if moved[match[0]] else name
            return name if self.unit == 1 else f"({name}/{self.unit!r})"

        text = re.sub(r"\b[uv]\b", variable, self.plain)
        text = text if self.factor == 1 else f"{self.factor!r}*({text})"
        return f"{text} + ({self.height!r})" if self.height else text

    @property
    def start(self):
        return self.origin + self.unit * self.plain_start

    def to_plain(self, w):
        return (np.asarray(w) - self.origin) / self.unit

    def rate_unit(self, optimizer):
        """What a rate in plain units must be multiplied by to give the same path."""
        return self.unit if optimizer in ("adam", "rmsprop", "adagrad") else self.unit**2 / self.factor

    def in_plain_units(self):
        return self._replace(origin=0 * self.origin, unit=1, factor=1, height=0)


def homework(seed):
    draw = np.random.default_rng(seed)
    template = str(draw.choice(ONE_VARIABLE + TWO_VARIABLES))
    size, has_edge = 1 + (template in TWO_VARIABLES), any(part in template for part in POSITIVE)
    numbers = {
        "A": draw.choice([0.5, 1, 2, 3]),
        "B": draw.choice([0.5, 1, 4]),
        "C": draw.choice([-2, -1, 1, 3]),
    }
    plain = re.sub("[ABC]", lambda letter: f"({numbers[letter[0]]:g})", template)
    start = draw.uniform(0.3 if has_edge else -3, 3, size).round(draw.choice([1, 2]))
    start = np.where(draw.random(size) < 0.2, start.round() if not has_edge else np.ceil(start), start)
    changed = draw.random(4) < 0.3
    return Homework(
        plain,
        start,
        origin=draw.choice([-50.0, 7.0, 2020.0], size) * changed[0],
        unit=float(draw.choice([0.01, 100.0])) if changed[1] else 1,
        factor=float(draw.choice([1e-3, 1e4])) if changed[2] else 1,
        height=float(draw.choice([-300.0, 1e4])) * changed[3].item(),
        has_edge=has_edge,
    )


def typed_method(task, seed):
    """An optimizer, with its default rate or one that a student would type, and a length."""
    draw = np.random.default_rng([seed, 1])
    optimizer = str(draw.choice(["gd"] * 4 + ["momentum", "nesterov", "adam", "rmsprop", "newton", "bfgs"]))
    method, stop = {"optimizer": optimizer}, {"converged": True}
    if draw.random() < 0.65:
        if optimizer not in ("newton", "bfgs"):
            method["learning_rate"] = float(draw.choice([0.001, 0.01, 0.1, 0.5, 1])) * task.rate_unit(
                optimizer
            )
        stop = {"max_steps": int(draw.choice([5, 20, 100, 1000])), "converged": bool(draw.random() < 0.5)}
    return method, stop


def held_homework(seed):
    """With an L1 penalty, a constraint or both. The function is defined everywhere."""
    task, draw = homework(seed), np.random.default_rng([seed, 2])
    if task.has_edge:
        return held_homework(seed + 10**9)
    size = len(task.plain_start)
    name = str(draw.choice(["", "", "box", "box", "ball", "l1_ball", "simplex"][: 5 + size]))
    l1 = float(draw.choice([0.1, 0.6, 2.5])) * (not name or draw.random() < 0.2)
    low, radius = draw.choice([-2, -0.5, 0, 0.4], size), float(draw.choice([0.6, 1, 2.5]))
    high = np.where(draw.random(size) < 0.3, np.inf, low + draw.choice([0.7, 1.5, 4], size))
    round_one = {"radius": radius, "center": draw.choice([0, 0, 0.5, -1], size) * (not l1)}
    fields = {"box": {"low": low, "high": high}, "simplex": {"total": radius}}.get(name, round_one)
    return task._replace(
        origin=task.origin * (not l1 and name != "simplex"),  # These two are tied to zero.
        l1=l1,
        constraint={"name": name, **fields} if name else None,
    )


def held_method(task, seed):
    """As `typed_method`, mostly with the optimizers that are made for such a problem."""
    method, stop = typed_method(task, seed)
    draw, region = np.random.default_rng([seed, 3]), task.constraint or {"name": "box", "high": [np.inf]}
    is_bounded = np.isfinite(region.get("high", 0)).all()
    suited = ["gd", "fista", *["coordinate_descent"] * (region["name"] == "box")]
    if method["optimizer"] == "gd":
        method["optimizer"] = str(draw.choice(suited + ["frank_wolfe"] * bool(is_bounded and not task.l1)))
    if method["optimizer"] == "frank_wolfe":
        method.pop("learning_rate", None)
    return method, stop


# The model, the range of x in its real units, and typical parameters.
LAB_CURVES = [
    ("a*x + b", (2019, 2024), {"a": 3.2, "b": -6400}),
    ("a*exp(-b*x) + c", (0, 600), {"a": 70, "b": 0.006, "c": 21}),
    ("a*exp(-x/b)", (0, 5e-3), {"a": 5, "b": 1e-3}),
    ("V*x/(K + x)", (1e-3, 5e-2), {"V": 100, "K": 5e-3}),
    ("a*x^b", (0.4, 30), {"a": 365, "b": 1.5}),
    ("a*(1 - exp(-b*x))", (0, 20), {"a": 210, "b": 0.3}),
    ("L/(1 + exp(-k*(x - m)))", (0, 48), {"L": 1e6, "k": 0.3, "m": 22}),
    ("a*exp(-(x - m)^2/(2*s^2))", (500, 560), {"a": 0.8, "m": 532, "s": 6}),
    ("a*exp(-b/x)", (280, 360), {"a": 2e6, "b": 5000}),
    ("a*x^2 + b*x + c", (0, 2), {"a": -4.9, "b": 9, "c": 1.5}),
    ("a*sqrt(x) + b", (0.1, 2), {"a": 2, "b": 0.05}),
    ("a/(x + b)", (10, 60), {"a": 2400, "b": 3}),
    ("a*log(x) + b", (1e-4, 1), {"a": 0.026, "b": 0.7}),
    ("a*exp(b*x)", (0, 30), {"a": 120, "b": 0.15}),
]


class LabCurve(NamedTuple):
    model: str
    x: np.ndarray
    y: np.ndarray
    truth: dict


def predicted(model, x, parameters):
    return eval(model.replace("^", "**"), LEFT_AS_NUMPY_HAS_IT | parameters | {"x": x})


def lab_curve(seed):
    draw = np.random.default_rng(seed)
    model, span, usual = LAB_CURVES[draw.integers(len(LAB_CURVES))]
    truth = {
        name: value * draw.uniform(*((0.99, 1.01) if name == "m" else (0.7, 1.4)))
        for name, value in usual.items()
    }
    x = np.linspace(*span, draw.choice([6, 12, 40]))
    y = predicted(model, x, truth)
    return LabCurve(model, x, y + draw.choice([0.005, 0.03]) * y.std() * draw.normal(size=len(x)), truth)
