"""A rescaling of the loss under which evenly spaced contours show both the walls and the valley floor."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from descentlab.compiled.arrays import Vector

_SAMPLE = 2_000  # Quantiles of this many values are as good as those of all, and much quicker.
_OUTLIER = 4.0  # A value this many spreads beyond the bulk belongs to a pole.
_LINEAR = 1e3  # With this threshold the whole scale is linear.
_DIGITS = 5  # Finer than a pixel, and a third of the JSON.


@dataclass(frozen=True)
class Heights:
    """Linear in the loss up to `linear_threshold`, a share of the span, and logarithmic above."""

    low: float
    high: float
    linear_threshold: float

    def of(self, losses: NDArray[np.float64]) -> NDArray[np.float64]:
        # Halves, so that the span of a loss near the largest float doesn't overflow.
        share = (np.clip(losses, self.low, self.high) / 2 - self.low / 2) / (self.high / 2 - self.low / 2)
        return np.round(
            np.log1p(share / self.linear_threshold) / np.log1p(1 / self.linear_threshold), _DIGITS
        )

    def levels(self, count: int) -> Vector:
        share = self.linear_threshold * np.expm1(
            np.linspace(0, 1, count) * np.log1p(1 / self.linear_threshold)
        )
        return self.low * (1 - share) + self.high * share


def _quantiles(finite: Vector, shares: list[float]) -> list[float]:
    # An odd stride, so that the sample doesn't fall on a few columns of a grid of even width.
    sample = np.sort(finite[:: (len(finite) // _SAMPLE) | 1])
    return [float(sample[round(share * (len(sample) - 1))]) for share in shares]


def loss_range(losses: NDArray[np.float64], tail: float) -> tuple[float, float]:
    """From lowest to highest, short of any pole that holds less than the share `tail` of the values."""
    finite = losses[np.isfinite(losses)]
    if not len(finite):
        return 0.0, 1.0
    low, high = float(finite.min()), float(finite.max())
    bottom, top = _quantiles(finite, [tail, 1 - tail])
    spread = top - bottom
    if spread > 0:
        low = bottom if low < bottom - _OUTLIER * spread and _is_pole(low, losses) else low
        high = top if high > top + _OUTLIER * spread else high
    if high / 2 > low / 2:
        return low, high
    margin = max(abs(low) * 1e-3, 1.0)
    return low - margin, high + margin


def _is_pole(low: float, losses: NDArray[np.float64]) -> bool:
    """A narrow well has a floor, with several values near its lowest. A pole has none."""
    middle = _quantiles(losses[np.isfinite(losses)], [0.5])[0]
    rows = np.atleast_2d(losses)
    row, column = np.unravel_index(np.nanargmin(rows), rows.shape)
    around = rows[max(row - 1, 0) : row + 2, max(column - 1, 0) : column + 2]
    return not np.all(around < (low + middle) / 2)


def heights_for(losses: NDArray[np.float64]) -> Heights:
    low, high = loss_range(losses, 0.005)
    finite = losses[np.isfinite(losses)]
    if not len(finite):
        return Heights(low, high, _LINEAR)
    floor, middle = (
        (value / 2 - low / 2) / (high / 2 - low / 2) for value in _quantiles(finite, [0.01, 0.4])
    )
    # This threshold puts half of the contours in the lowest 40% of the area.
    threshold = middle**2 / (1 - 2 * middle) if middle < 0.499 else _LINEAR
    # Contours around less than 1% of the area are too thin for the grid, and break into beads.
    return Heights(low, high, max(threshold, 2 * floor, 1e-12))
