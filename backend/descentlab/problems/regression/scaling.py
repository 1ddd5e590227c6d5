"""The ways to scale a feature: x becomes (x − shift) / scale."""

import math
from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np

from descentlab.compiled.arrays import Vector
from descentlab.messages import Text
from descentlab.problems.regression.kernels.preparing import summarise

ScalingName = Literal["standardize", "standardize_sample", "minmax", "none"]

EPSILON = float(np.finfo(float).eps)


class Spread(NamedTuple):
    """What scaling needs to know of a column."""

    rows: int
    low: float
    high: float
    mean: float
    deviation: float  # Of the population.

    @property
    def size(self) -> float:
        return max(abs(self.low), abs(self.high))

    @property
    def constant(self) -> bool:
        """To within rounding, as 0.3 and 0.1 + 0.2 are, whatever the units."""
        return self.high - self.low <= 4 * EPSILON * self.size


def spread_of(values: Vector) -> Spread:
    summary = np.empty(4)
    summarise(np.ascontiguousarray(values), summary)
    return Spread(len(values), *summary.tolist())


def indicator_spread(ones: int, rows: int) -> Spread:
    return Spread(
        rows, float(ones == rows), float(ones > 0), ones / rows, math.sqrt(ones * (rows - ones)) / rows
    )


class Scaling(NamedTuple):
    label: Text
    summary: Text
    rule: Callable[[Spread], tuple[float, float]] | None

    def shift_and_scale(self, spread: Spread, shifts: bool) -> tuple[float, float]:
        if self.rule is None:
            return 0.0, 1.0
        shift, scale = (spread.mean, spread.size) if spread.constant else self.rule(spread)
        return shift if shifts else 0.0, scale or 1.0


SCALINGS: dict[str, Scaling] = {
    "standardize": Scaling(
        Text("Standardize", "표준화"),
        Text("Subtract the mean, and divide by the standard deviation.", "평균을 빼고 표준편차로 나눕니다."),
        lambda x: (x.mean, x.deviation),
    ),
    "standardize_sample": Scaling(
        Text("Standardize (n − 1)", "표준화 (n − 1)"),
        Text(
            "Subtract the mean, and divide by the sample standard deviation.",
            "평균을 빼고 표본 표준편차로 나눕니다.",
        ),
        lambda x: (x.mean, x.deviation * math.sqrt(x.rows / (x.rows - 1))),
    ),
    "minmax": Scaling(
        Text("Min–max", "최소–최대"),
        Text("Map the smallest value to 0 and the largest to 1.", "최솟값을 0으로, 최댓값을 1로 옮깁니다."),
        lambda x: (x.low, x.high - x.low),
    ),
    "none": Scaling(
        Text("None", "없음"), Text("Descend in the original units.", "원래 단위 그대로 하강합니다."), None
    ),
}
