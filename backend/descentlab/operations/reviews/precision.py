"""How exact a path's numbers are, as their own digits tell."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from descentlab.compiled.arrays import Matrix, Vector

_USUAL = 0.9  # The quantile of the numbers' digits that is taken for the format's. The rest may be odd.
_FEWEST_DECIMALS = 2  # For numbers that show no rounding. A whole one is more often meant exactly.
_LARGE_POWER = 3  # From 1,000 on, it may be what 1.23e+03 gave.


class Points(NamedTuple):
    values: Matrix
    rounding: Matrix  # How far from each value the number may be that was printed as it.
    is_single: bool  # They may have been computed in float32.

    def taken_exactly(self) -> "Points":
        return self._replace(rounding=np.zeros_like(self.rounding))


def _digits(values: Vector, is_single: bool) -> tuple[Vector, Vector]:
    """Significant digits without the zeros at the end, and the power of ten of the first."""
    texts = [
        np.format_float_scientific(np.float32(value)) if is_single else f"{value:.14e}"
        for value in abs(values).tolist()
    ]
    parts = [text.partition("e") for text in texts]
    counts = [len(mantissa.replace(".", "").rstrip("0")) for mantissa, _, _ in parts]
    return np.array(counts, float), np.array([power for _, _, power in parts], float)


def _rounding(values: Vector, telling: NDArray[np.bool_], is_single: bool) -> Vector:
    """For numbers of one format: so many decimals, or so many digits. The 2.4 beside 1.9231 is 2.4000."""
    distinct, places = np.unique(values, return_inverse=True)
    digits, power = _digits(distinct, is_single)
    decimals = np.where(distinct == 0, 0, digits - 1 - power)
    shown = np.isin(distinct, values[telling]) & (distinct != 0)
    if not shown.any() or (decimals[shown].max() <= 0 and power[shown].max() < _LARGE_POWER):
        return np.full(len(values), 0.5 * 10 ** -max(decimals.max(), _FEWEST_DECIMALS))
    usual_decimals, usual_digits = (
        np.quantile(n[shown], _USUAL, method="higher") for n in (decimals, digits)
    )
    of_format = np.where(distinct == 0, usual_decimals, np.minimum(usual_decimals, usual_digits - 1 - power))
    return 0.5 * 10 ** -np.maximum(decimals, of_format)[places]


def with_precision(values: Matrix, is_scientific: NDArray[np.bool_]) -> Points:
    """`values` are finite."""
    singles = values.astype(np.float32)
    # A start is often short, or longer than what is printed later, so it says nothing of the format.
    telling = values != values[0]
    rounding, is_exactly_single = np.zeros_like(values), bool((singles == values)[1:].all())
    is_mixed = (telling & is_scientific).any() and (telling & ~is_scientific).any()
    for notation in (is_scientific, ~is_scientific) if is_mixed else (np.ones_like(telling),):
        rounding[notation] = _rounding(values[notation], telling[notation], is_exactly_single)
    spacing = np.spacing(abs(singles)).astype(float)
    is_short = rounding > abs(values) * 1e-10
    is_single = bool(((abs(singles - values) <= 1.01 * rounding) | is_short)[1:].all())
    return Points(values, rounding + np.nan_to_num(spacing) * is_single, is_single)
