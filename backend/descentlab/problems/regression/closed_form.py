"""The exact minimum of a squared loss, from the triangle of the standardized design."""

from typing import NamedTuple

import numpy as np

from descentlab.arrays import Matrix, Vector
from descentlab.problems.regression.design import Design, change_of_scaling
from descentlab.problems.regression.matrices import STANDARD
from descentlab.problems.regression.scaling import EPSILON


class Solution(NamedTuple):
    params: Vector  # In the space that the descent runs in.
    coefficients: Vector  # In original units.
    squared_error: float
    rank: int
    unique: bool
    condition_number: float | None


def solve(design: Design, triangle: Matrix, ridge: Vector) -> Solution | None:
    """Minimises the sum of squared errors plus Σ ridge·w². None where that is beyond the range of floats."""
    standard = design.scaled_by(STANDARD)
    factor, projected = triangle[:-1, :-1], triangle[:-1, -1]
    to_standard, from_standard = (
        change_of_scaling(design, STANDARD),
        change_of_scaling(standard, design.layout.scaling),
    )
    if not all(np.isfinite(matrix).all() for matrix in (to_standard, from_standard, ridge)):
        return None
    with np.errstate(all="ignore"):
        weights, idle = _least_squares(factor, projected, _blur(standard, factor))
        rank, condition = len(factor) - idle.shape[1], None
        if ridge.any():
            params, condition = _ridge(factor @ to_standard, projected, ridge)
            weights = to_standard @ params
        else:
            params = from_standard @ weights
            if idle.size:
                weights, params = _shortest(weights, params, idle, from_standard)
            else:
                condition = _condition(factor @ to_standard, from_standard @ np.linalg.inv(factor))
        coefficients = change_of_scaling(standard, "none") @ weights
        errors = triangle @ np.append(weights, -1.0)
    if not np.isfinite(params).all():
        return None
    return Solution(
        params, coefficients, float(errors @ errors), rank, bool(ridge.any()) or not idle.size, condition
    )


def _blur(standard: Design, factor: Matrix) -> Vector:
    """How far rounding may have moved each column, as a share of its length.

    A column far from zero has fewer digits once it is centred: kelvins and degrees Celsius differ by that.
    """
    rows = standard.selection.training.size
    lost = [abs(term.shift) / term.scale for term in standard.terms]
    constant = [bool(term.source and term.source.spread.constant and term.shift) for term in standard.terms]
    return np.where(constant, np.inf, EPSILON * (8 + len(factor) + rows**0.5 + np.array(lost)))


def _least_squares(factor: Matrix, projected: Vector, blur: Vector) -> tuple[Vector, Matrix]:
    """A solution, and as columns the directions along which nothing changes."""
    lengths = np.where(np.isfinite(blur), np.linalg.norm(factor, axis=0), 0.0)
    units = np.where(lengths > 0, lengths, 1.0)
    even, blur = factor * (lengths > 0) / units, np.where(lengths > 0, blur, EPSILON)
    if np.linalg.svd(even, compute_uv=False)[-1] <= np.linalg.norm(blur):
        left, sizes, right = np.linalg.svd(even)
        kept = sizes > np.maximum(np.linalg.norm(right * blur, axis=1), len(sizes) * EPSILON * sizes[0])
        if not kept.all():
            weights = right[kept].T @ (left[:, kept].T @ projected / sizes[kept])
            idle = right[~kept].T
            # Columns that take no part get exact zeros, or a change of units could magnify their noise.
            idle[np.abs(idle) < np.sqrt(EPSILON) * 1e-4] = 0.0
            return weights / units, idle / units[:, None]
    return np.asarray(np.linalg.solve(factor, projected), float), np.empty((len(factor), 0))


def _shortest(weights: Vector, params: Vector, idle: Matrix, from_standard: Matrix) -> tuple[Vector, Vector]:
    """The solution whose `params` are shortest, which is where descent from zero ends."""
    directions = from_standard @ idle
    directions[np.abs(directions) < 64 * EPSILON * (np.abs(from_standard) @ np.abs(idle))] = 0.0
    moves = _fit_evenly(directions, params)
    return weights - idle @ moves, params - directions @ moves


def _ridge(factor: Matrix, projected: Vector, ridge: Vector) -> tuple[Vector, float | None]:
    stacked = np.vstack([factor, np.diag(np.sqrt(ridge))])
    params = _fit_evenly(stacked, np.append(projected, np.zeros(len(ridge))))
    square = np.asarray(np.linalg.qr(stacked, "r"))
    return params, _condition(square, np.linalg.inv(square)) if square.diagonal().all() else None


def _fit_evenly(matrix: Matrix, wanted: Vector) -> Vector:
    """Least squares with the columns at one size, so that none is lost for being small."""
    sizes = np.abs(matrix).max(axis=0)
    sizes[sizes == 0] = 1.0
    even = matrix / sizes
    return (
        np.linalg.lstsq(even, wanted)[0] / sizes if np.isfinite(even).all() else np.full(len(sizes), np.nan)
    )


def _condition(factor: Matrix, inverse: Matrix) -> float | None:
    """Of factorᵀ·factor. The largest singular value of the inverse is accurate where the smallest is not."""
    if not (np.isfinite(factor).all() and np.isfinite(inverse).all()):
        return None
    condition = (np.linalg.norm(factor, 2) * np.linalg.norm(inverse, 2)) ** 2
    return float(condition) if np.isfinite(condition) else None
