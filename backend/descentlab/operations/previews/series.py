"""A line of a picture in few bytes: the corners that a pixel shows, as differences of whole numbers."""

import math

import numpy as np
from pydantic import Field

from descentlab.compiled.arrays import Integers, Vector
from descentlab.compiled.kernels import Kernel, routine
from descentlab.schema.modelling import Answer, Counts

_SLACK = 0.5  # Pixels by which a line may miss a point.
_COARSEST, _FINEST = 0.2, 1e-12  # Slack in heights. The first keeps a small number apart from 0.
_WIDEST = 1e300  # Of a value in scales, so that sinh can't overflow.


class Series(Answer):
    """Value k is `origin + scale * sinh(unit * level[k])`, so one rule serves linear and logarithmic axes.

    The running sums of `gaps` and `moves` are the index and the level of each corner, and the level is linear
    between corners. The series ends before its first value that isn't finite.
    """

    origin: float
    scale: float
    unit: float = Field(gt=0)
    gaps: Counts
    moves: Counts


@routine
def _level(height: float, slack: float, unit: float, grain: int) -> int:
    """In units, and in whole grains where the slack allows, since moves that recur compress well."""
    return grain * round(height / unit / grain) if slack >= grain * unit else round(height / unit)


@routine
def _corners(heights: Vector, slack: Vector, unit: float, grain: int, gaps: Integers, moves: Integers) -> int:
    """Draws each piece as far as it can go while it passes every point within that point's slack."""
    corner, level = 0, _level(heights[0], slack[0], unit, grain)
    gaps[0], moves[0], count = 0, level, 1
    while corner < len(heights) - 1:
        least, most, end = -math.inf, math.inf, corner + 1
        while end < len(heights) - 1:
            rise = heights[end] - level * unit
            least = max(least, (rise - slack[end]) / (end - corner))
            most = min(most, (rise + slack[end]) / (end - corner))
            move = _level(heights[end + 1], slack[end + 1], unit, grain) - level
            if not least <= move * unit / (end + 1 - corner) <= most:
                break
            end += 1
        gaps[count], moves[count] = end - corner, _level(heights[end], slack[end], unit, grain) - level
        corner, level, count = end, level + moves[count], count + 1
    return count


def _trace(
    values: Vector,
    origin: float,
    scale: float,
    pixels: float,
    framed: bool,
    work: Vector,
    gaps: Integers,
    moves: Integers,
) -> int:
    """Returns the number of corners, and leaves the scale and the unit at the head of `work`."""
    size, low, high, smallest = 0, math.inf, -math.inf, math.inf
    while size < len(values) and math.isfinite(values[size] - origin):
        value = values[size] - origin
        low, high, size = min(low, value), max(high, value), size + 1
        if value:
            smallest = min(smallest, abs(value))
    work[0] = work[1] = 1.0
    if not size:
        return 0
    if not framed:
        scale = max(scale, smallest) if smallest < math.inf else 1.0
    scale = max(scale, max(high, -low) / _WIDEST)
    span = 1.0 if framed else math.asinh(high / scale) - math.asinh(low / scale)
    unit = loosest = min(max(_SLACK * span / pixels, _FINEST), _COARSEST)
    heights, slack = work[2 : 2 + size], work[2 + size : 2 + 2 * size]
    for at in range(size):
        value = values[at] - origin
        heights[at], slack[at] = math.asinh(value / scale), loosest
        if not framed:  # Its axis may as well be linear, where large values need more digits.
            linear = (high / pixels - low / pixels) * _SLACK / max(abs(value), scale) / math.sqrt(2)
            slack[at] = max(min(loosest, linear), _FINEST) if value else 0.0
            unit = min(unit, max(linear, _FINEST))
    work[0], work[1] = scale, unit
    return _corners(heights, slack, unit, int(loosest / unit), gaps, moves)


_tracing = Kernel(_trace, brief=True)


def _series(values: Vector, origin: float, scale: float, pixels: float, framed: bool) -> Series:
    work, (gaps, moves) = np.empty(2 + 2 * len(values)), np.empty((2, len(values)), np.int64)
    count = _tracing(np.ascontiguousarray(values, float), origin, scale, pixels, framed, work, gaps, moves)
    return Series(
        origin=origin, scale=work.item(0), unit=work.item(1), gaps=gaps[:count], moves=moves[:count]
    )


def within_frame(values: Vector, low: float, high: float, pixels: float) -> Series:
    """For an axis that shows from `low` to `high`. Values far beyond it keep a few digits."""
    return _series(values, low / 2 + high / 2, high - low, pixels, True)


def on_any_axis(values: Vector, pixels: float, origin: float = 0.0) -> Series:
    """For an axis that fits the values, and is linear, or logarithmic in their distance from `origin`."""
    return _series(values, origin, 0.0, pixels, False)


def on_linear_axis(values: Vector, pixels: float) -> Series:
    """For a linear axis that fits the values, or only the first few where the rest run away."""
    early = max(map(abs, values[:3].tolist()))
    return _series(values, 0.0, early if math.isfinite(early) else 0.0, pixels, False)
