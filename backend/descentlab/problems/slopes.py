"""A function's slope from its values alone, with a bound on the error."""

from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from descentlab.compiled.arrays import Vector

_GROWTH = 4.0
_SHARES = _GROWTH ** np.arange(-15, -1)  # Of the parameter's size, from 1e-9 to 0.06.
_SAFETY = 8.0


class Slope(NamedTuple):
    value: float
    error: float


def slope_of(f: Callable[[Vector], float], w: Vector, index: int, centre: float) -> Slope:
    """Along one parameter. `centre` is f(w).

    No one step suits every function: a short one drowns in rounding, and a long one feels the curvature. So
    central differences are taken over many, each pair is extrapolated to a step of 0 (Richardson), and the
    one that agrees best with its neighbours is kept. At a kink, the error spans the slopes on both sides.
    """
    size = abs(w[index])
    steps = _SHARES * max(size, 1.0)
    if 0 < size < 1e-3:  # It may be small by its unit, and not because it is near 0.
        steps = np.sort(np.append(steps, _SHARES[_SHARES * size < steps[0] / 2] * size))
    sides = np.full((2, len(steps)), np.nan)
    for (side, at), _ in np.ndenumerate(sides):
        moved = w.copy()
        moved[index] += (1 - 2 * side) * steps[at]
        with suppress(ArithmeticError, ValueError):  # Outside the function's domain.
            sides[side, at] = f(moved)
    finite = sides[np.isfinite(sides)]
    precision = np.finfo(np.float32 if (finite.astype(np.float32) == finite).all() else float).eps
    central, bend = (sides[0] - sides[1]) / (2 * steps), (sides.sum(axis=0) - 2 * centre) / (2 * steps)
    ratio = steps[1:] / steps[:-1]
    slopes = central[:-1] + (central[:-1] - central[1:]) / (ratio**2 - 1)
    kinks = abs(bend[:-1] + (bend[:-1] - bend[1:]) / (ratio - 1))
    rounding = (
        precision * (abs(sides).max(axis=0)[:-1] + size * np.nanmax(abs(slopes), initial=0)) / steps[:-1]
    )
    gaps = abs(np.diff(slopes))
    errors = _SAFETY * (np.maximum(gaps[:-1], gaps[1:]) + rounding[1:-1]) + kinks[1:-1]
    best = Slope(np.nan, np.inf)
    for value, error in zip(slopes[1:-1].tolist(), errors.tolist(), strict=True):
        # Long steps can agree among themselves by passing over a narrow feature.
        if error < best.error and not abs(value - best.value) > _SAFETY * (best.error + error):
            best = Slope(value, error)
    return best
