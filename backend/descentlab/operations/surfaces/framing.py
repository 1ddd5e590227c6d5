"""How much of the plane a picture shows. A box has a row (low, high) for each axis."""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from descentlab.compiled.arrays import Matrix
from descentlab.messages.errors import InputError
from descentlab.operations.surfaces.models import Plane, View
from descentlab.outcome.point import Point

_MARGIN = 0.12
_BEYOND_MINIMUM = 0.6  # Of the way from the start, so that the contours close around it.
_FURTHEST_DETOUR = 1.0  # Of the box that the starts and minima need.
_MOST_LOPSIDED = 30  # With curvatures further apart than its square, equal scale shows only stripes.
_SETTLED = 0.02  # Of the whole way, travelled in the last tenth of a path.
_TEXTBOOK_SIZES = (0.2, 8.0)  # A picture that reaches this far from zero is of a formula in small numbers.
_TEXTBOOK_REACH = 2.0


def as_box(view: View, axes: int) -> Matrix:
    box = np.array([view.x, view.y][:axes] if view.y else [view.x])
    widths = box[:, 1] - box[:, 0]
    if len(box) < axes or not ((widths > 0) & np.isfinite(widths)).all():
        raise InputError("surface.view", ("view",))
    return box


def as_view(box: Matrix) -> View:
    x, *y = np.clip(box, -1e307, 1e307).tolist()
    return View(x=x, y=y[0] if y else None)


def _around(points: Matrix) -> Matrix:
    return np.column_stack([points.min(axis=0), points.max(axis=0)])


def _padded(box: Matrix) -> Matrix:
    widths = box[:, 1] - box[:, 0]
    size = np.abs(box).max()
    # An axis along which nothing moves borrows its width from the other, or from where the box is.
    spare = widths.max() if widths.max() > 1e-9 * size else 2 * max(size, 1.0)
    margins = np.where(widths > 1e-9 * spare, _MARGIN * widths, spare / 2)
    return box + np.outer(margins, [-1, 1])


def including(box: Matrix, points: Matrix) -> Matrix:
    """Grown only if one of the points lies outside."""
    if ((points >= box[:, 0]) & (points <= box[:, 1])).all():
        return box
    return _around(np.vstack([box.T, _padded(_around(np.vstack([points, box.mean(axis=1)]))).T]))


def settles(path: Matrix) -> bool:
    """Whether it comes to rest somewhere, rather than running on or away."""
    way, tail = np.abs(path[-1] - path[0]).max(), path[-2 - len(path) // 10 :]
    return bool(np.ptp(tail, axis=0).max() < _SETTLED * way < np.inf)


def _home_reach(starts: Matrix) -> float:
    return float(3 * max(np.abs(starts).max(), 1))


def near_start(path: Matrix) -> Matrix:
    """What a picture shows of a path that has nowhere to arrive."""
    return path[np.abs(path - path[0]).max(axis=1) <= _home_reach(path[0])]


def with_surroundings(box: Matrix, is_defined: Callable[[Matrix], NDArray[np.bool_]]) -> Matrix:
    """Textbook formulas have their other wells and poles around zero, where no path may have gone."""
    sizes = np.abs(box).max(axis=1)
    if not _TEXTBOOK_SIZES[0] < sizes.max() < _TEXTBOOK_SIZES[1]:
        return box
    ends = np.tile(box.mean(axis=1), (2, len(box), 1))
    for axis, reach in enumerate(np.maximum(sizes, _TEXTBOOK_REACH)):
        ends[:, axis, axis] = -reach, reach
    places = ends.reshape(-1, len(box))
    return _around(np.vstack([box.T, places[is_defined(places)]]))


def framing(starts: Matrix, minima: Matrix, visited: Matrix) -> Matrix:
    """A box for the starts, the minima, and as much of the paths as stays near them."""
    beyond = (minima[:, None] + _BEYOND_MINIMUM * (minima[:, None] - starts)).reshape(-1, starts.shape[1])
    core = _around(np.vstack([starts, minima, beyond]))
    reach = _FURTHEST_DETOUR * np.ptp(core, axis=1).max() if len(minima) else _home_reach(starts)
    near = ((visited >= core[:, 0] - reach) & (visited <= core[:, 1] + reach)).all(axis=1)
    around_zero = [] if len(minima) or len(visited) > 1 else [-starts]
    return _padded(_around(np.vstack([core.T, visited[near], *around_zero])))


def natural_stretch(point: Point, plane: Plane, box: Matrix) -> float:
    """How many units of y match one of x: 1, unless the loss is far more sensitive to one of them."""
    if (
        point.hessian is None
        or plane.kind == "principal"
        or not (point.problem.quadratic or point.problem.rows)
    ):
        return 1.0
    along_x, along_y = np.abs(np.diag(plane.directions @ point.hessian @ plane.directions.T)).tolist()
    stretch = math.sqrt(along_x / along_y) if along_x and along_y else 1.0
    if not (point.problem.rows and point.problem.convex):
        # Round contours are no use if they shrink what is left of the way to less than a pixel.
        stretch = float(np.median([1, stretch, np.ptp(box[1]) / np.ptp(box[0])]))
    return stretch if 0 < stretch < math.inf and abs(math.log(stretch)) > math.log(_MOST_LOPSIDED) else 1.0


def widened(box: Matrix, aspect: float) -> Matrix:
    """About its centre, until its width over its height is `aspect`."""
    width, height = box[:, 1] - box[:, 0]
    extra = [max(0, height * aspect - width), max(0, width / aspect - height)]
    return box + np.outer(extra, [-0.5, 0.5])
