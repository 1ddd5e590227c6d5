"""The functions that a formula may call, each with its derivative."""

import math
import operator
from collections.abc import Callable
from typing import NamedTuple


class Function(NamedTuple):
    value: Callable[..., float]  # For constant arguments. The interpreter has an instruction of this name.
    slopes: tuple[str, ...]  # A formula in the arguments u and v, for each argument.
    torch: str
    fault: str = "overflow"  # The message for an argument where it has no finite value.
    smooth: bool = True


def _sigmoid(u: float) -> float:
    return math.exp(min(u, 0.0)) / (1 + math.exp(-abs(u)))


def _softplus(u: float) -> float:
    return max(u, 0.0) + math.log1p(math.exp(-abs(u)))


def _floor(u: float) -> float:
    return float(math.floor(u))


def _sech(u: float) -> float:
    return 2 * math.exp(-abs(u)) / (1 + math.exp(-2 * abs(u)))


FUNCTIONS = {
    "sin": Function(math.sin, ("cos(u)",), "torch.sin({})"),
    "cos": Function(math.cos, ("-sin(u)",), "torch.cos({})"),
    "tan": Function(math.tan, ("1 + tan(u)^2",), "torch.tan({})"),
    "asin": Function(math.asin, ("1/sqrt(1 - u^2)",), "torch.asin({})", "outside_unit"),
    "acos": Function(math.acos, ("-1/sqrt(1 - u^2)",), "torch.acos({})", "outside_unit"),
    "atan": Function(math.atan, ("1/(1 + u^2)",), "torch.atan({})"),
    "sinh": Function(math.sinh, ("cosh(u)",), "torch.sinh({})"),
    "cosh": Function(math.cosh, ("sinh(u)",), "torch.cosh({})"),
    # Not 1 − tanh² and σ(1 − σ), which round to 0 on a plateau and make it look stationary.
    "tanh": Function(math.tanh, ("sech(u)^2",), "torch.tanh({})"),
    "sigmoid": Function(_sigmoid, ("sigmoid(u) sigmoid(-u)",), "torch.sigmoid({})"),
    "softplus": Function(_softplus, ("sigmoid(u)",), "torch.nn.functional.softplus({}, threshold=40)"),
    "exp": Function(math.exp, ("exp(u)",), "torch.exp({})"),
    "ln": Function(math.log, ("1/u",), "torch.log({})", "not_positive"),
    "log2": Function(math.log2, ("1/(u ln(2))",), "torch.log2({})", "not_positive"),
    "log10": Function(math.log10, ("1/(u ln(10))",), "torch.log10({})", "not_positive"),
    "sqrt": Function(math.sqrt, ("1/(2 sqrt(u))",), "torch.sqrt({})", "negative_root", smooth=False),
    "cbrt": Function(
        math.cbrt, ("1/(3 cbrt(u)^2)",), "(lambda u: torch.sign(u) * abs(u) ** (1 / 3))({})", smooth=False
    ),
    "abs": Function(abs, ("sign(u)",), "torch.abs({})", smooth=False),
    "relu": Function(lambda u: max(u, 0.0), ("step(u)",), "torch.relu({})", smooth=False),
    # At a tie each argument gets half, as in PyTorch.
    "min": Function(
        min, ("(1 - sign(u - v))/2", "(1 + sign(u - v))/2"), "torch.minimum({}, {})", smooth=False
    ),
    "max": Function(
        max, ("(1 + sign(u - v))/2", "(1 - sign(u - v))/2"), "torch.maximum({}, {})", smooth=False
    ),
    "sign": Function(lambda u: float((u > 0) - (u < 0)), ("0",), "torch.sign({})", smooth=False),
    "floor": Function(_floor, ("0",), "torch.floor({})", smooth=False),
    "mod": Function(operator.mod, ("1", "-floor(u/v)"), "torch.remainder({}, {})", "mod_zero", smooth=False),
}

# With those that appear in derivatives only.
ALL_FUNCTIONS = FUNCTIONS | {
    "sech": Function(_sech, ("-sech(u) tanh(u)",), ""),
    "step": Function(lambda u: float(u > 0), ("0",), ""),
    "is_zero": Function(lambda u: float(u == 0), ("0",), ""),
}

JUMPS = ("sign", "floor", "mod")
# What only an update rule may call, with the number of its arguments.
OF_RULES = {"norm": 1, "dot": 2, "grad": 1}

SYNONYMS = {"log": "ln", "arcsin": "asin", "arccos": "acos", "arctan": "atan", "ReLU": "relu"}
# Mostly what NumPy, torch and R call them. These count only before a bracket, so `floor` can be a parameter.
CODE_NAMES = {
    "maximum": "max",
    "minimum": "min",
    **dict.fromkeys(("absolute", "fabs"), "abs"),
    **dict.fromkeys(("expit", "plogis"), "sigmoid"),
    **dict.fromkeys(("pow", "power"), "pow"),
    "square": "square",
    **{name: name for name in JUMPS},
    "sgn": "sign",
    "remainder": "mod",
}
# Real functions that formulas lack. The nearest name would be another function altogether.
WRITTEN_OTHERWISE = {
    "cot": "1/tan(x)",
    "sec": "1/cos(x)",
    "csc": "1/sin(x)",
    "coth": "1/tanh(x)",
    "sech": "1/cosh(x)",
    "asinh": "ln(x + sqrt(x^2 + 1))",
    "acosh": "ln(x + sqrt(x^2 - 1))",
    "atanh": "ln((1 + x)/(1 - x))/2",
    "sinc": "sin(x)/x",
    "ceil": "-floor(-x)",
    "bmod": "mod(x, y)",
    "lg": "log10(x)",
    "tg": "tan(x)",
    "hypot": "sqrt(x^2 + y^2)",
    "log1p": "ln(1 + x)",
    "expm1": "exp(x) - 1",
}
INVERSES = {"sin": "asin", "cos": "acos", "tan": "atan"}
CONSTANTS = {"pi": math.pi, "e": math.e}
