"""The part of the landscape that a map or a search covers."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from descentlab.analysis.planning import choose_start
from descentlab.arrays import Matrix, Vector
from descentlab.errors import InputError, Location
from descentlab.problems.problem import Problem
from descentlab.schema.stationary import RegionRequest, Window
from descentlab.schema.surfaces import View

_WIDEST = 1e150


@dataclass(frozen=True)
class Region:
    problem: Problem
    axes: list[int]
    low: Vector
    high: Vector
    through: Vector

    @property
    def unit(self) -> Vector:
        """A length for each parameter that distances are measured in. Along an axis, the view's own."""
        span = self.high - self.low
        unit = np.maximum(np.abs(self.through), span.mean())
        unit[self.axes] = np.maximum(span, 1e-4 * np.abs(self.high))
        return unit

    def points(self, shares: Matrix) -> Matrix:
        """The parameters at each row of `shares`, which go from 0 to 1 along each axis."""
        points = np.tile(self.through, (len(shares), 1))
        points[:, self.axes] = self.low + shares * (self.high - self.low)
        return points

    def grid(self, count: int) -> Matrix:
        """`count` points along each axis, edges included, with the last axis running fastest."""
        along = np.meshgrid(*[np.linspace(0, 1, count)] * len(self.axes), indexing="ij")
        return self.points(np.stack(along, axis=-1).reshape(-1, len(self.axes)))

    def holds(self, points: Matrix) -> NDArray[np.bool_]:
        seen, slack = points[:, self.axes], 1e-9 * (self.high - self.low)
        return np.logical_and.reduce((seen >= self.low - slack) & (seen <= self.high + slack), axis=1)

    def echo(self) -> dict[str, Any]:
        """The fields of a `RegionAnswer`."""
        names = self.problem.parameters
        x, *y = np.stack([self.low, self.high], axis=1).tolist()
        view = View(x=x, y=y[0] if y else None)
        return {"parameters": list(names), "axes": [names[axis] for axis in self.axes], "view": view}


def point_of(problem: Problem, given: list[float], loc: Location) -> Vector:
    if len(given) != len(problem.parameters):
        raise InputError("explore.point_length", loc, given=len(given), count=len(problem.parameters))
    return np.array(given, float)


def region_through(problem: Problem, window: Window, through: Vector) -> Region:
    names = window.axes or problem.parameters[:2]
    if len(set(names)) < len(names) or not set(names) <= set(problem.parameters):
        raise InputError("explore.axes", ("axes",), names=", ".join(problem.parameters[:12]))
    axes = [problem.parameters.index(name) for name in names]
    ranges: list[Any]
    if window.view is None:
        preset = getattr(problem, "preset", None)
        reach = 2 * max(1.0, float(np.abs(through).max()))
        ranges = [preset.view[axis] if preset else (-reach, reach) for axis in axes]
    else:
        ranges = [window.view.x, window.view.y][: len(axes)]
    if not all(ends and -_WIDEST < ends[0] < ends[1] < _WIDEST for ends in ranges):
        raise InputError("explore.view", ("view",))
    low, high = np.array(ranges, float).T
    return Region(problem, axes, low, high, through)


def region_of(problem: Problem, request: RegionRequest) -> Region:
    if request.through is None:
        return region_through(problem, request, choose_start(problem, None, request.seed))
    return region_through(problem, request, point_of(problem, request.through, ("through",)))
