"""`check_gradient`: someone's own gradient against the slopes of the function."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from descentlab.compiled.arrays import Vector
from descentlab.library.display import Shown, Summary
from descentlab.library.objectives import Objective, as_vector, problem
from descentlab.library.settings import Problem
from descentlab.messages import say
from descentlab.messages.errors import InputError
from descentlab.operations.figures.names import number
from descentlab.operations.reviews.reading import listed
from descentlab.operations.steps.rounding import SINGLE_PRECISION
from descentlab.problems.python_function import returned
from descentlab.problems.slopes import Slope, slope_of

_RELATIVE = 1e-5  # Of an entry. A gradient in single precision has about so much error.
_TELLING = 0.01  # Of the largest entry. An estimate that is less sure than this proves little.
_MOST_SHOWN = 12


@dataclass(frozen=True, eq=False, repr=False)
class GradientCheck(Shown):
    agrees: bool
    wrong: list[int]  # The indices of the entries that are off.
    given: Vector
    expected: Vector
    message: str

    def __bool__(self) -> bool:
        return self.agrees

    def _shown(self) -> Summary:
        header = [say("python.entry"), say("python.given"), say("python.expected")]
        shown = (self.wrong or range(len(self.given)))[:_MOST_SHOWN]
        rows = [[str(at), number(self.given[at]), number(self.expected[at])] for at in shown]
        return Summary(say("python.gradient_check"), [header, *rows], [self.message], headed=True)


def _estimated(f: Callable[[Vector], Any], w: Vector) -> list[Slope]:
    def value(point: Vector) -> float:
        return returned(f(point.copy()), 1, "function").item()

    if not np.isfinite(centre := value(w)):
        raise InputError("python.undefined_at", ("at",))
    return [slope_of(value, w, index, centre) for index in range(len(w))]


def _common_factor(given: Vector, expected: Vector, allowed: Vector) -> float | None:
    """As a missing 2, a lost sign or a sum in place of a mean leaves. One entry alone shows none."""
    factor = float(given @ expected / (expected @ expected))
    fits = (abs(given - factor * expected) <= abs(factor) * allowed).all()
    return factor if factor and fits and (abs(expected) > allowed).sum() > 1 else None


@np.errstate(all="ignore")
def check_gradient(f: Problem | Objective, gradient: Callable[[Vector], Any], at: Any) -> GradientCheck:
    """Whether `gradient(at)` is the gradient of `f` there.

    `f` is a function of one NumPy vector, whose slopes are estimated by finite differences. It may also be a
    formula, or what `descentlab.problem` gives, and then they are exact.
    """
    w = as_vector(at, "at")
    if not callable(gradient):
        raise InputError("python.not_callable", ("gradient",), type=type(gradient).__name__)
    if callable(f):
        expected, error = np.array(_estimated(f, w)).T.copy()
    else:
        expected, error = (f if isinstance(f, Objective) else problem(f)).gradient(w), np.zeros(len(w))
    if not np.isfinite(expected).all():
        raise InputError("python.undefined_at", ("at",))
    given = returned(gradient(w.copy()), len(w), "gradient")
    largest = abs(expected).max()
    # What is left of terms that cancel depends on the precision that they had.
    is_single = bool((given.astype(np.float32) == given).all() and given.any())
    allowed = error + _RELATIVE * abs(expected) + largest * (SINGLE_PRECISION if is_single else 1e-12)
    wrong = np.flatnonzero(~(abs(given - expected) <= allowed)).tolist()
    if wrong:
        sentences = [say("python.gradient_wrong", entries=listed([str(index) for index in wrong]))]
        if factor := _common_factor(given, expected, allowed):
            sentences.append(say("python.common_factor", factor=factor))
    else:
        sentences = [say("python.gradient_right")]
        sentences += [say("python.little_to_see")] * bool(error.max() >= _TELLING * largest)
    sentences += [say("python.slopes_estimated")] * callable(f)
    return GradientCheck(not wrong, wrong, given, expected, " ".join(sentences))
