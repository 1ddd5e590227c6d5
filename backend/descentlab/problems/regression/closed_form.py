"""The exact minimum of a squared loss, worked out on the standardized design to keep its digits."""

from typing import NamedTuple

import numpy as np

from descentlab.compiled.arrays import Matrix, Vector
from descentlab.problems.regression.design import Design, change_of_scaling
from descentlab.problems.regression.matrices import STANDARD
from descentlab.problems.regression.scaling import EPSILON

_NEGLIGIBLE = 1e-12  # Of a unit vector.


class Solution(NamedTuple):
    params: Vector  # In the space that the descent runs in.
    coefficients: Vector  # In original units.
    squared_error: float
    rank: int
    unique: bool
    condition_number: float | None


def solve(design: Design, rows: Matrix, ridge: Vector) -> Solution | None:
    """Minimises the sum of squared errors plus Σ ridge·w². None where that is beyond the range of floats.

    `rows` are the standardized design's triangle, or its own rows if they are fewer than the parameters.
    """
    standard, size = design.scaled_by(STANDARD), len(design.terms)
    factor, projected = rows[:size, :-1], rows[:size, -1]
    to_standard = change_of_scaling(design, STANDARD)
    from_standard = change_of_scaling(standard, design.layout.scaling)
    if not all(np.isfinite(matrix).all() for matrix in (to_standard, from_standard, ridge)):
        return None
    with np.errstate(all="ignore"):
        weights, idle, inverse = _least_squares(factor, projected, _blur(standard))
        condition = None
        if ridge.any():
            stacked = np.vstack([factor @ to_standard, np.diag(np.sqrt(ridge))])
            params, inverse = _fit_evenly(stacked, np.append(projected, np.zeros(size)))
            weights, condition = to_standard @ params, _condition(stacked, inverse)
        elif inverse is None:
            weights, params = _shortest(weights, idle, from_standard)
        else:
            params = from_standard @ weights
            condition = _condition(factor @ to_standard, from_standard @ inverse)
        coefficients = change_of_scaling(standard, "none") @ weights
        errors = rows @ np.append(weights, -1.0)
    if not np.isfinite(params).all():
        return None
    rank = size - idle.shape[1]
    return Solution(
        params, coefficients, float(errors @ errors), rank, rank == size or bool(ridge.any()), condition
    )


def _blur(standard: Design) -> Vector:
    """How far rounding may have moved each column, as a share of its length.

    A column far from zero has fewer digits once it is centred: kelvins and degrees Celsius differ by that.
    """
    terms, rows = standard.terms, standard.selection.training.size
    lost = np.array([sum(abs(f.shift) / f.scale for f in term.factors) for term in terms])
    constant = [any(f.source.spread.constant and f.shift for f in term.factors) for term in terms]
    return np.where(constant, np.inf, EPSILON * (8 + len(terms) + rows**0.5 + lost))


def _least_squares(factor: Matrix, projected: Vector, blur: Vector) -> tuple[Vector, Matrix, Matrix | None]:
    """A solution, the directions along which nothing changes (as columns), and if none, the inverse."""
    size = factor.shape[1]
    lengths = np.where(np.isfinite(blur), np.linalg.norm(factor, axis=0), 0.0)
    units, blur = np.where(lengths > 0, lengths, 1.0), np.where(lengths > 0, blur, EPSILON)
    even = factor * (lengths > 0) / units
    invertible = len(even) == size and even.diagonal().all()
    solved = np.linalg.solve(factor, np.column_stack([projected, np.eye(size)])) if invertible else None
    # The inverse's size bounds the smallest singular value, which spares most designs the SVD.
    if solved is None or not np.linalg.norm(units[:, None] * solved[:, 1:]) * np.linalg.norm(blur) < 1:
        left, sizes, right = np.linalg.svd(even)
        noise = np.maximum(np.linalg.norm(right[: len(sizes)] * blur, axis=1), size * EPSILON * sizes[0])
        kept = np.flatnonzero(sizes > noise)
        if solved is None or len(kept) < size:
            weights = right[kept].T @ (left[:, kept].T @ projected / sizes[kept])
            idle = np.delete(right, kept, axis=0).T
            # Columns that take no part get exact zeros, or a change of units could magnify their noise.
            idle[np.abs(idle) < _NEGLIGIBLE] = 0.0
            return weights / units, idle / units[:, None], None
    return solved[:, 0], np.empty((size, 0)), solved[:, 1:]


def _shortest(weights: Vector, idle: Matrix, from_standard: Matrix) -> tuple[Vector, Vector]:
    """The solution whose `params` are shortest, which is where descent from zero ends."""
    params, directions = from_standard @ weights, from_standard @ idle
    directions[np.abs(directions) < 64 * EPSILON * (np.abs(from_standard) @ np.abs(idle))] = 0.0
    moves = _fit_evenly(directions, params)[0]
    return weights - idle @ moves, params - directions @ moves


def _fit_evenly(matrix: Matrix, wanted: Vector) -> tuple[Vector, Matrix]:
    """Least squares, and the inverse of the matrix's triangle. No column is lost for being small."""
    size, sizes = matrix.shape[1], np.abs(matrix).max(axis=0)
    sizes[sizes == 0] = 1.0
    # The rows below keep the answer bounded where columns differ by rounding alone.
    even = np.block([[matrix / sizes, wanted[:, None]], [64 * EPSILON * np.eye(size, size + 1)]])
    if not np.isfinite(even).all():
        return np.full(size, np.nan), np.full((size, size), np.nan)
    triangle = np.asarray(np.linalg.qr(even, "r"))[:size]
    solved = (
        np.linalg.solve(triangle[:, :-1], np.column_stack([triangle[:, -1], np.eye(size)])) / sizes[:, None]
    )
    return solved[:, 0], solved[:, 1:]


def _condition(factor: Matrix, inverse: Matrix) -> float | None:
    """Of factorᵀ·factor. The largest eigenvalue for the inverse is accurate where the smallest is not."""
    condition = 1.0
    for matrix in (factor, inverse):
        square = matrix.T @ matrix
        condition *= np.linalg.eigvalsh(square)[-1] if np.isfinite(square).all() else np.inf
    return float(condition) if np.isfinite(condition) else None
