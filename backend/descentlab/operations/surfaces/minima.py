"""The minima that a picture marks."""

from typing import Literal, NamedTuple

import numpy as np

from descentlab.compiled.arrays import Vector
from descentlab.outcome.arrival import arrival, unit_of
from descentlab.outcome.downhill import follow_downhill
from descentlab.outcome.point import Point, length
from descentlab.problems.function import FunctionProblem
from descentlab.problems.problem import Problem
from descentlab.problems.regression.regression import Regression
from descentlab.problems.regression.report import exact

_ALLOWANCE = 2e7  # Nanoseconds for each search.
_MINIMA = (
    "minimum",
    "minimum_softmax",
    "minimum_boundary",
    "minimum_zeros",
    "flat_convex",
    "minimum_perfect_fit",
)


class KnownMinimum(NamedTuple):
    loss: float
    params: Vector
    source: Literal["preset", "closed_form", "search"]


def _searched(problem: Problem, origins: list[Vector]) -> list[KnownMinimum]:
    found = list[KnownMinimum]()
    for origin in origins[: 1 if problem.convex else None]:
        origin = problem.project(origin)
        lead = follow_downhill(problem, origin, _ALLOWANCE)
        if not lead or not lead.arrived:
            continue
        with np.errstate(all="ignore"):
            kind = arrival(Point(problem, lead.w, _ALLOWANCE), origin, problem.at(origin)[0], converged=True)
        is_minimum = kind and kind.sentence in _MINIMA
        if is_minimum and all(
            length(lead.w - other.params) > 1e-4 * length(unit_of(origin, lead.w)) for other in found
        ):
            found.append(KnownMinimum(lead.loss, lead.w, "search"))
    return found


def known_minima(problem: Problem, origins: list[Vector]) -> list[KnownMinimum]:
    """Lowest first: a preset's own, the closed form, or those that lie downhill of `origins`."""
    if isinstance(problem, FunctionProblem) and problem.preset and not problem.terms:
        points = np.array(problem.preset.minima, float).reshape(-1, len(problem.parameters))
        return [KnownMinimum(problem.at(point)[0], point, "preset") for point in points]
    if isinstance(problem, Regression) and (solution := exact(problem)):
        return [KnownMinimum(solution.loss, np.array(solution.params), "closed_form")]
    return sorted(_searched(problem, origins), key=lambda known: known.loss)
