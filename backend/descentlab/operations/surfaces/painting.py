"""Evaluates the loss across a box of a plane."""

import numpy as np

from descentlab.compiled.arrays import Matrix, Vector
from descentlab.operations.surfaces.heights import Heights, heights_for, loss_range
from descentlab.operations.surfaces.models import Arrows, Curve, Grid, Plane
from descentlab.operations.surfaces.planes import points_at
from descentlab.problems.problem import Problem

_BANDS = 18
_HEADROOM = 0.15  # Above a start, for its label and its tangent.
_NUMBERS_AT_ONCE = 1 << 18


def _lattice(x: Vector, y: Vector) -> Matrix:
    places = np.empty((len(y), len(x), 2))
    places[..., 0], places[..., 1] = x, y[:, None]
    return places.reshape(-1, 2)


def values_at(problem: Problem, plane: Plane, places: Matrix, with_slopes: bool) -> tuple[Vector, Matrix]:
    """The loss at each place, NaN where it isn't finite, and its slopes along the plane's axes."""
    losses, slopes = (
        np.full(len(places), np.nan),
        np.full((len(places) * with_slopes, places.shape[1]), np.nan),
    )
    chunk = max(1, _NUMBERS_AT_ONCE // len(plane.origin))
    for first in range(0, len(places), chunk):
        if first and not problem.watch.proceed(first / len(places)):
            break
        part = slice(first, first + chunk)
        if with_slopes:
            losses[part], gradients = problem.gradients(points_at(plane, places[part]))
            slopes[part] = gradients @ plane.directions.T
        else:
            losses[part] = problem.losses(points_at(plane, places[part]))
    losses[np.isinf(losses)] = np.nan
    return losses, slopes


def paint_curve(problem: Problem, plane: Plane, box: Matrix, columns: int, starts: Matrix) -> Curve:
    x = np.linspace(box[0, 0], box[0, 1], columns)
    losses, slopes = values_at(problem, plane, x[:, None], True)
    low, high = loss_range(losses, 0.03)
    if np.isfinite(losses).any():
        # Steep walls would flatten the wells between them. They are cut off, but never below a start.
        bulk = np.nanquantile(losses, 0.6)
        at_starts = values_at(problem, plane, starts, False)[0]
        top = np.nanmax([low + 4 * (bulk - low), *(at_starts + _HEADROOM * (at_starts - low))])
        high = min(high, top) if top > low else high
    margin = 0.06 * high - 0.06 * low
    ends = np.clip([low - margin, high + margin], -1e307, 1e307).tolist()
    # A leap from edge to edge against the slope on both sides is a pole, and no line joins its branches.
    with_leap = np.sign(np.diff(losses)) * np.sign([slopes[:-1, 0], slopes[1:, 0]])
    losses[1:][(with_leap < 0).all(axis=0) & (np.abs(np.diff(losses)) > high - low)] = np.nan
    return Curve(x=x, loss=losses, slope=slopes[:, 0], loss_range=ends)


def paint_grid(problem: Problem, plane: Plane, box: Matrix, columns: int, rows: int) -> tuple[Grid, Heights]:
    x, y = np.linspace(box[0, 0], box[0, 1], columns), np.linspace(box[1, 0], box[1, 1], rows)
    losses = values_at(problem, plane, _lattice(x, y), False)[0].reshape(rows, columns)
    heights = heights_for(losses)
    return Grid(x=x, y=y, loss=losses, height=heights.of(losses), levels=heights.levels(_BANDS + 1)), heights


def paint_arrows(problem: Problem, plane: Plane, box: Matrix, across: int, aspect: float) -> Arrows:
    counts = np.array([across, min(max(1, round(across / aspect)), 4 * across)])
    cell = (box[:, 1] - box[:, 0]) / counts
    places = _lattice(*(box[axis, 0] + cell[axis] * (np.arange(counts[axis]) + 0.5) for axis in (0, 1)))
    losses, slopes = values_at(problem, plane, places, True)
    sizes = np.hypot(*(slopes / cell).T)  # In cells, so that an arrow fits its cell on any scale.
    drawn = np.isfinite(losses) & np.isfinite(sizes) & (sizes > 0)
    places, slopes, sizes = places[drawn], slopes[drawn], sizes[drawn]
    steep = np.quantile(sizes, 0.9) if len(sizes) else 1.0
    moves = slopes / sizes[:, None] * (0.2 + 0.5 * np.sqrt(np.minimum(sizes / steep, 1)))[:, None]
    return Arrows(x=places[:, 0], y=places[:, 1], dx=moves[:, 0], dy=moves[:, 1])
