"""Pins down points at which the gradient vanishes, and groups those that are one point or one line.

Distances are in `unit`, a length for each parameter, so that nothing depends on the problem's own units.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from descentlab.compiled.arrays import Integers, Matrix, Vector
from descentlab.outcome.arrival import arrival
from descentlab.outcome.curvature import Kind, curvature_at, hessians_at, kind_of, newton_steps
from descentlab.outcome.point import Point
from descentlab.problems.problem import Problem

SAME_PLACE = 1e-4
_SAME_FLAT_PLACE = 5e-3  # Where curvature vanishes, rounding leaves a point's place far less certain.
_MOST_ITERATIONS = 70
_LONGEST_STEP = 0.25
_FOUND = 2e-6
_ASIDE = 0.03
_KINDS: dict[str, Kind] = {"minimum": "minimum", "maximum": "maximum", "saddle": "saddle"}


@dataclass
class Root:
    w: Vector
    loss: float
    kind: Kind
    eigenvalues: Vector
    eigenvectors: Matrix  # One in each row.
    members: Matrix | None = None  # Set for a line or a region of roots.

    @property
    def across(self) -> int:
        """For a line: 1 along a valley's floor, −1 along a ridge, and 0 where curvature can't tell."""
        signs = np.sign(self.eigenvalues)
        is_plain = self.members is not None and abs(signs.sum()) == len(signs) - 1
        return int(np.sign(signs.sum())) if is_plain else 0


def polish(problem: Problem, starts: Matrix, unit: Vector, reach: float = 3.0) -> Matrix:
    """The root that Newton's method finds from each start, without straying beyond `reach`, or NaN.

    The optimizer stops at a singular Hessian, as the textbook's does. Lines of roots need more.
    """
    points, found = starts.copy(), np.zeros(len(starts), bool)
    active = np.arange(len(starts))
    for _ in range(_MOST_ITERATIONS):
        if not len(active) or not problem.watch.proceed():
            break
        steps = newton_steps(problem, points[active]) / unit
        size = np.abs(steps).max(axis=1)
        found[active] = size < _FOUND
        share = 1.0 if problem.quadratic else np.minimum(1.0, _LONGEST_STEP / size)[:, None]
        points[active] += steps * share * unit
        strayed = np.abs((points[active] - starts[active]) / unit).max(axis=1) > reach
        active = active[(size > 1e-11) & (problem.quadratic | ~strayed)]
    points[~found] = np.nan
    return points


def is_genuine(problem: Problem, roots: Matrix, unit: Vector) -> NDArray[np.bool_]:
    """False at a kink or a pole, which have no gradient, and where a slope has only underflowed to 0."""
    direction = unit * np.random.default_rng(0).uniform(0.5, 1, len(unit))
    beside = roots + np.array([1e-7, -1e-7, 1e-4, -1e-4])[:, None, None] * direction
    slopes = np.abs(problem.gradients(beside)[1] * unit).max(axis=1).reshape(4, -1)
    near, far = np.fmax(slopes[0], slopes[1]), np.fmax(slopes[2], slopes[3])
    if problem.smooth:
        return problem.quadratic | ((far > 1e-290) & (near <= 10 * far))
    return near <= 0.5 * far


def merge_near(points: Matrix, radius: Vector) -> Integers:
    """For each point, the index of the first one within `radius` of it that stands for itself."""
    scaled, leaders = (points / radius).T.copy(), np.full(len(points), -1)
    for index in range(len(points)):
        if leaders[index] < 0:
            near = np.abs(scaled[:, index:] - scaled[:, index, None]).max(axis=0) <= 1
            leaders[index:][near & (leaders[index:] < 0)] = index
    return leaders


def _tidied(problem: Problem, points: Matrix, unit: Vector) -> Matrix:
    """Round numbers, where they are at least as good: (3, 2), and not (3.0000000000000004, 2)."""
    points = np.where(np.abs(points) < 1e-13 * unit, 0.0, points)
    scale = 10.0 ** (2 - np.floor(np.log10(unit)))
    rounded = np.round(points * scale) / scale + 0.0
    rounded = np.where(np.abs(rounded - points) < 1e-3 * unit, rounded, points)
    before, after = (np.abs(problem.gradients(each)[1] * unit).max(axis=1) for each in (points, rounded))
    return np.where((after <= before)[:, None], rounded, points)


def _classified(problem: Problem, points: Matrix, unit: Vector) -> tuple[list[Root], Matrix]:
    """Also, for each root, a direction in which it has no curvature, or zeros."""
    hessians = hessians_at(problem, points)
    signs, axes = curvature_at(problem, points, hessians, newton_steps(problem, points), unit)
    values, vectors = np.linalg.eigh(hessians)
    roots, flat = [], np.zeros_like(points)
    for index, loss in enumerate(problem.losses(points).tolist()):
        own, vanishing = signs[index], np.flatnonzero(signs[index] == 0)
        values[index, np.argsort(np.abs(values[index]))[: len(vanishing)]] = 0.0
        if abs(loss) < 1e-28 * np.abs(points[index]) @ np.abs(hessians[index]) @ np.abs(points[index]):
            loss = 0.0  # It is no more than rounding the point's last digit adds.
        roots.append(Root(points[index], loss, kind_of(own), values[index], vectors[index].T.copy()))
        if len(vanishing):
            level = axes[index, vanishing] / np.abs(axes[index, vanishing] / unit).max(axis=1)[:, None]
            mixed = np.linspace(1, 0.8, len(vanishing)) @ level  # Uneven, to follow no symmetry.
            flat[index] = mixed / np.abs(mixed / unit).max()
    return roots, flat


def same_loss(losses: Vector, loss: float, height: float) -> NDArray[np.bool_]:
    """`height` is how much the loss varies nearby."""
    return np.abs(losses - loss) <= 1e-9 * height + 1e-12 * abs(loss)


def height_around(problem: Problem, w: Vector, unit: Vector) -> float:
    moves = _ASIDE * unit * np.random.default_rng(0).uniform(-1, 1, (8, len(w)))
    return float(np.nan_to_num(np.abs(problem.losses(w + moves) - problem.at(w)[0]), posinf=0.0).max())


def _lies_on_a_line(problem: Problem, points: Matrix, flat: Matrix, unit: Vector) -> NDArray[np.bool_]:
    """Moved aside, an isolated root is found again, and a line yields another of its points."""
    on_line = np.zeros(len(points), bool)
    for side in (_ASIDE, -_ASIDE):
        open_ = np.flatnonzero(flat.any(axis=1) & ~on_line)
        again = polish(problem, points[open_] + side * flat[open_], unit)
        distance = np.abs((again - points[open_]) / unit).max(axis=1)
        on_line[open_] = (distance > _ASIDE / 2) & (distance < 2 * _ASIDE)
    return on_line


def describe(problem: Problem, points: Matrix, unit: Vector) -> tuple[list[Root], Integers]:
    """The distinct roots among `points`, lowest first, and the index among them of each point.

    Roots that aren't isolated, and have the same loss, count as one.
    """
    if not len(points):
        return [], np.zeros(0, np.int64)
    distinct, owner = np.unique(merge_near(points, SAME_PLACE * unit), return_inverse=True)
    points = _tidied(problem, points[distinct], unit)
    roots, flat = _classified(problem, points, unit)
    losses, leaders = np.array([root.loss for root in roots]), np.arange(len(roots))
    on_line = _lies_on_a_line(problem, points, flat, unit)
    blurred = np.flatnonzero(flat.any(axis=1) & ~on_line)
    leaders[blurred] = blurred[merge_near(points[blurred], _SAME_FLAT_PLACE * unit)]
    curving = np.array([np.sign(root.eigenvalues).sum() for root in roots])
    while on_line.any():
        first = int((on_line * (1 + (curving != 0))).argmax())
        height = height_around(problem, points[first], unit)
        members = flat.any(axis=1) & same_loss(losses, losses[first], height)
        # A valley and a ridge are two lines, even where they meet at one height.
        members &= (curving == curving[first]) | (curving == 0)
        members[first] = True
        leaders[members], roots[first].members = first, points[members]
        on_line &= ~members
    kept = np.unique(leaders)
    places = np.round(points[kept] / unit, 6)
    # Rounded, so that equally low roots come in order of place, and not of their rounding errors.
    heights = np.round((losses[kept] - losses.min()) / (height_around(problem, points[0], unit) or 1.0), 8)
    kept = kept[np.lexsort([*places.T[::-1], heights])]
    position = np.zeros(len(roots), np.int64)
    position[kept] = np.arange(len(kept))
    return [roots[index] for index in kept], position[leaders[owner]]


def describe_held(problem: Problem, points: Matrix, unit: Vector) -> tuple[list[Root], Integers]:
    """As `describe`, where a penalty or a constraint may hold a point. The judge of runs gives its kind."""
    distinct, owner = np.unique(merge_near(points, SAME_PLACE * unit), return_inverse=True)
    roots = []
    for w in points[distinct]:
        point = Point(problem, w, np.inf)
        found = arrival(point, w + unit, 0.0, converged=True)
        kind = _KINDS.get(found.code if found else "", "degenerate")
        roots.append(Root(w, point.loss, kind, np.zeros(0), np.zeros((0, 0))))
    order = np.argsort([root.loss for root in roots], kind="stable")
    return [roots[index] for index in order], np.argsort(order)[owner]
