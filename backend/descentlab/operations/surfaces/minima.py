"""The minima that a picture marks."""

from typing import Literal, NamedTuple

import numpy as np

from descentlab.compiled.arrays import Vector
from descentlab.outcome.scouting import Scout
from descentlab.outcome.site import Site, length
from descentlab.problems.function import FunctionProblem
from descentlab.problems.problem import Problem
from descentlab.problems.regression.regression import Regression
from descentlab.problems.regression.report import exact

_ALLOWANCE = 2e7  # Nanoseconds for each search.


class Known(NamedTuple):
    loss: float
    params: Vector
    source: Literal["preset", "closed_form", "search"]


def _searched(problem: Problem, origins: list[Vector]) -> list[Known]:
    scout, found = Scout(problem), list[Known]()
    for origin in origins[: 1 if problem.convex else None]:
        scouted = scout.explore(origin, _ALLOWANCE)
        if not scouted or not scouted.arrived:
            continue
        site = Site(problem, scouted.ending.params, _ALLOWANCE)
        near = 1e-5 * max(length(site.w), length(origin))
        step = site.newton(origin, 1e-8)[1]
        # An asymptote passes for an arrival, but its Newton step doesn't shrink.
        is_minimum = step is not None and length(step) <= near and site.curvatures[0] > 0
        if is_minimum and all(length(site.w - other.params) > near for other in found):
            found.append(Known(site.loss, site.w, "search"))
    return found


def known_minima(problem: Problem, origins: list[Vector]) -> list[Known]:
    """Lowest first: a preset's own, the closed form, or those that lie downhill of `origins`."""
    if isinstance(problem, FunctionProblem) and problem.preset:
        points = np.array(problem.preset.minima, float).reshape(-1, len(problem.parameters))
        return [Known(problem.at(point)[0], point, "preset") for point in points]
    if isinstance(problem, Regression) and (solution := exact(problem)):
        return [Known(solution.loss, np.array(solution.params), "closed_form")]
    return sorted(_searched(problem, origins), key=lambda known: known.loss)
