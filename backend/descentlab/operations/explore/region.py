"""The part of the landscape that a map or a search covers."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from descentlab.compiled.arrays import Matrix, Vector
from descentlab.messages.errors import InputError, Location
from descentlab.operations.context import Context
from descentlab.operations.explore.basins.models import BasinsRequest
from descentlab.operations.explore.stationary.models import RegionRequest
from descentlab.operations.surfaces.framing import as_box, as_view
from descentlab.operations.surfaces.models import SurfaceRequest
from descentlab.operations.surfaces.planes import along_parameters
from descentlab.operations.surfaces.surface import surface
from descentlab.problems.problem import Problem

_WIDEST = 1e150
_USUAL_REACH = 5.0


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
        view = as_view(np.column_stack([self.low, self.high]))
        return {"parameters": list(names), "axes": [names[axis] for axis in self.axes], "view": view}


def point_of(problem: Problem, given: list[float], loc: Location) -> Vector:
    if len(given) != len(problem.parameters):
        raise InputError("explore.point_length", loc, given=len(given), count=len(problem.parameters))
    return np.array(given, float)


def region_of(
    context: Context, problem: Problem, request: RegionRequest | BasinsRequest, through: list[float] | None
) -> Region:
    """What the request leaves out is chosen as for a picture of the loss."""
    names, view = request.axes or list(problem.parameters[:2]), request.view
    origin = None if through is None else point_of(problem, through, ("through",))
    if view is None or origin is None:
        asked = SurfaceRequest(
            problem=request.problem,
            seed=request.seed,
            axes=names,
            through=through,
            view=view,
            columns=2,
            rows=2,
        )
        picture = surface(asked, context)
        view, origin = picture.view, picture.plane.origin
    plane, box = along_parameters(problem.parameters, names, origin), as_box(view, len(names))
    if request.view is None and getattr(request.problem, "formula", None):  # Its start was only a guess.
        box = np.column_stack([np.minimum(box[:, 0], -_USUAL_REACH), np.maximum(box[:, 1], _USUAL_REACH)])
    low, high = box.T
    if max(-low.min(), high.max()) > _WIDEST:
        raise InputError("explore.view", ("view",))
    return Region(problem, plane.directions.argmax(axis=1).tolist(), low, high, plane.origin)
