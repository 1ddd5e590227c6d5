"""A design's columns: products of powers of scaled features."""

import math
from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from descentlab.problems.regression.selection import ColumnSource

Powers = tuple[tuple[ColumnSource, int], ...]  # What a term is, whatever the scaling.


class Factor(NamedTuple):
    """((source − shift) / scale) ** power."""

    source: ColumnSource
    power: int
    shift: float
    scale: float

    @property
    def name(self) -> str:
        return self.source.name if self.power == 1 else f"{self.source.name}^{self.power}"

    @property
    def size(self) -> float:
        spread = self.source.spread
        reach = max(spread.high - self.shift, self.shift - spread.low) / self.scale
        return math.prod([reach] * self.power)  # Unlike **, this overflows without raising.


Factors = tuple[Factor, ...]


class Term(NamedTuple):
    """A column of the design: the product of its factors. The column of ones has none."""

    name: str
    factors: Factors = ()

    @property
    def size(self) -> float:
        """The largest magnitude on the training rows, or for several factors a bound on it."""
        return math.prod((factor.size for factor in self.factors), start=1.0)

    @property
    def degree(self) -> int:
        return sum(factor.power for factor in self.factors)

    @property
    def powers(self) -> Powers:
        return tuple(factor[:2] for factor in self.factors)

    def unscaled(self) -> "Term":
        return Term(self.name, tuple(Factor(source, power, 0.0, 1.0) for source, power in self.powers))

    def parents(self) -> tuple[Powers, Powers]:
        """Two terms of lower degree whose product it is."""
        *earlier, (source, power) = self.powers
        return (*earlier, *[(source, power - 1)] * (power > 1)), ((source, 1),)


def powers_of(features: Sequence[Factor], degree: int) -> Iterator[Factors]:
    """x, x², …, z, z², …. An indicator is its own square."""
    for feature in features:
        for power in range(1, degree + 1 if feature.source.code is None else 2):
            yield (feature._replace(power=power),)


def products_of(features: Sequence[Factor], degree: int) -> Iterator[Factors]:
    """x, z, x², x·z, z², …. Two indicators of one category add nothing, and are never multiplied."""
    lower: list[tuple[Factors, int]] = [((), 0)]  # Each with the first feature that it may yet take.
    for _ in range(degree):
        higher = []
        for factors, first in lower:
            for index, feature in enumerate(features[first:], first):
                if not factors or factors[-1].source.column != feature.source.column:
                    higher.append(((*factors, feature), index))
                elif feature.source.code is None:
                    higher.append(((*factors[:-1], feature._replace(power=factors[-1].power + 1)), index))
                else:
                    continue
                yield higher[-1][0]
        lower = higher


def count_products(widths: Sequence[int | None], degree: int) -> int:
    """Without making them. A width is a category's number of indicators, and None for a number."""
    counts = [1] + [0] * degree  # By degree.
    for width in widths:
        for d in range(1, degree + 1) if width is None else range(degree, 0, -1):
            counts[d] += counts[d - 1] * (1 if width is None else width)
    return sum(counts[1:])


def expansion(term: Term, scalings: Sequence[tuple[float, float]]) -> Iterator[tuple[Powers, float]]:
    """The term as a weighted sum of the terms whose features have these shifts and scales instead."""

    def binomial(factor: Factor, shift: float, scale: float) -> Iterator[tuple[Powers, float]]:
        slope, offset = np.float64(scale) / factor.scale, np.float64(shift - factor.shift) / factor.scale
        for k in range(0 if offset else factor.power, factor.power + 1):
            share = math.comb(factor.power, k) * slope**k * offset ** (factor.power - k)
            yield ((factor.source, k),) * (k > 0), float(share)

    for parts in product(*(binomial(factor, *to) for factor, to in zip(term.factors, scalings, strict=True))):
        yield sum((powers for powers, _ in parts), ()), math.prod(share for _, share in parts)
