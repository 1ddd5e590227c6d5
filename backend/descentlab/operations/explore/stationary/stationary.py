"""The stationary points in view."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from descentlab.compiled.arrays import Matrix
from descentlab.messages import say
from descentlab.messages.errors import InputError
from descentlab.operations.context import Context
from descentlab.operations.explore.region import Region, region_of
from descentlab.operations.explore.stationary.models import RegionRequest, StationaryAnswer, StationaryPoint
from descentlab.operations.explore.stationary.roots import (
    Root,
    describe,
    is_genuine,
    polish,
)
from descentlab.outcome.curvature import hessian_nanoseconds
from descentlab.problems.problem import Problem
from descentlab.runtime.limits import limits

_GRID_NANOSECONDS = 1e8
_FINEST_GRID = {1: 4001, 2: 121}
_NEWTON_NANOSECONDS = 3e7  # For one round of Newton steps from all the starts.
_MOST_STARTS = 1500
_MOST_MEMBERS = 400
_MOST_EIGENVECTORS = 50


def _neighbourhoods(grid: np.ndarray, dimensions: int, width: int) -> list[np.ndarray]:
    """The grid, once for each place in a square window that slides over it."""
    windows = sliding_window_view(grid, (width,) * dimensions, tuple(range(dimensions)))
    return [windows[(..., *place)] for place in np.ndindex((width,) * dimensions)]


def _starts(region: Region) -> Matrix:
    """The cells of a grid across which every slope changes sign, and where the gradient norm is least."""
    problem, dimensions = region.problem, len(region.axes)
    affordable = (_GRID_NANOSECONDS / problem.gradient_cost) ** (1 / dimensions)
    count = int(np.clip(affordable, 5, _FINEST_GRID[dimensions])) | 1
    shape = (count,) * dimensions
    points = region.grid(count)
    slopes = (problem.gradients(points)[1] * region.unit)[:, region.axes].reshape(*shape, -1)
    points = points.reshape(*shape, -1)

    corners = _neighbourhoods(slopes, dimensions, 2)
    crossing = ((np.minimum.reduce(corners) < 0) & (np.maximum.reduce(corners) > 0)).all(axis=-1)
    first, *_, last = _neighbourhoods(points, dimensions, 2)

    norms = np.nan_to_num(np.abs(slopes).sum(axis=-1), nan=np.inf, posinf=np.inf)
    padded = np.pad(norms, 1, constant_values=np.inf)
    local_least = (norms <= np.minimum.reduce(_neighbourhoods(padded, dimensions, 3))) & (norms < np.inf)
    level = norms == 0  # A plateau has thousands of these, which mustn't crowd out the rest.
    alone = np.add.reduce(_neighbourhoods(np.pad(level, 1), dimensions, 3), dtype=int) <= 1
    starts = [
        points[local_least & (alone | ~level)],
        (first[crossing] + last[crossing]) / 2,
        _spread(points[level & ~alone], _MOST_MEMBERS),
    ]
    if len(problem.parameters) > dimensions:  # The slice says little about the other parameters.
        scattered = region.grid(9)
        moves = np.random.default_rng(0).uniform(-0.5, 0.5, scattered.shape) * region.unit
        moves[:, region.axes] = 0
        starts.append(scattered + moves)
    return np.concatenate(starts)


def _spread(points: Matrix, most: int) -> Matrix:
    return points[np.unique(np.linspace(0, len(points) - 1, min(most, len(points))).astype(int))]


def _answered(problem: Problem, root: Root) -> StationaryPoint:
    sizes = np.abs(root.eigenvalues)
    sentence: str = root.kind
    if root.kind == "degenerate":
        sentence = "degenerate_convex" if problem.convex else "degenerate"
    if root.members is not None:
        sentence = "line_convex" if problem.convex else ("line", "valley", "ridge")[root.across]
    return StationaryPoint(
        kind=root.kind,
        params=root.w,
        loss=root.loss,
        eigenvalues=root.eigenvalues,
        eigenvectors=root.eigenvectors if len(sizes) <= _MOST_EIGENVECTORS else root.eigenvectors[[0, -1]],
        condition_number=float(sizes.max() / sizes.min()) if sizes.min() else None,
        isolated=root.members is None,
        members=np.zeros((0, len(sizes))) if root.members is None else _spread(root.members, _MOST_MEMBERS),
        message=say(f"explore.point_{sentence}"),
    )


def stationary_points(request: RegionRequest, context: Context) -> StationaryAnswer:
    """The points in view at which the gradient is zero, each with its Hessian's eigenvalues and axes."""
    problem = context.problem(request)
    region, cost = region_of(context, problem, request, request.through), hessian_nanoseconds(problem)
    if cost > limits().max_step_seconds * 1e9:
        raise InputError("explore.hessian_too_costly", ("problem",), count=len(problem.parameters))
    problem.watch.expect_steps_of(cost / 1e9)
    with np.errstate(all="ignore"):
        starts = _starts(region)
        most = int(np.clip(_NEWTON_NANOSECONDS / cost, 2, _MOST_STARTS))
        found = polish(problem, _spread(starts, most), region.unit)
        found = found[region.holds(found) & (problem.project(found) == found).all(axis=1)]
        roots, _ = describe(problem, found[is_genuine(problem, found, region.unit)], region.unit)
        points = [_answered(problem, root) for root in roots if np.isfinite(root.loss)]
    crowded = len(starts) > most and all(point.isolated for point in points) and not problem.convex
    complete = not crowded and problem.watch.proceed()
    sentences = [
        (not points, "no_stationary_points"),
        (not complete, "stationary_incomplete"),
        (len(problem.parameters) > len(region.axes), "stationary_projected"),
        (not problem.smooth, "stationary_kinks"),
        (problem.terms, "stationary_held"),
    ]
    message = " ".join(say(f"explore.{key}") for applies, key in sentences if applies)
    return StationaryAnswer(**region.echo(), points=points, complete=complete, message=message)
