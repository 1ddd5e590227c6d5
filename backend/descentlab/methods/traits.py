"""What a built-in optimizer declares about its rate, found for a typed rule by trying it on parabolas."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from descentlab.compiled.arrays import Matrix, Vector
from descentlab.formula.rules.program import program_of
from descentlab.formula.rules.reading import Rule
from descentlab.formula.rules.working import Working
from descentlab.methods.optimizer import Optimizer, RateUnit

Constants = tuple[tuple[str, float], ...]

_FIRST_STEP = 0.05  # Of the way to the minimum, as Adam's.
_SHARE_OF_LIMIT = 0.4  # As plain descent's.
_SCALE = 16.0
_PRODUCTS = np.geomspace(1e-4, 1e4, 81)  # Of rate and curvature.
_MOST_MEMORY = 4


class Traits(NamedTuple):
    rate_unit: RateUnit = RateUnit.INVERSE_CURVATURE
    first_rate: float = Optimizer.first_rate
    stability: float | None = None
    gain: float = 1.0


def _first_move(rule: Rule, constants: Constants, w: float, loss: float) -> float:
    """At a rate of 1, on the parabola that has this loss at w and its minimum of 0 at 0."""
    curvature = 2 * loss / w**2
    values = {"w": np.array([w]), "g": curvature * w, "f": loss, "eta": 1.0, "t": 1.0, **dict(constants)}
    return abs(Working(rule, values, lambda point: curvature * point).after(["w"]).item() - w)


def _linear_traits(rule: Rule, constants: Constants) -> Traits | None:
    """For a rule like momentum, whose step on a parabola is one matrix, times w and its memory."""
    names = ["w", *rule.memory]

    def matrices(rates: ArrayLike, curvatures: ArrayLike) -> Matrix:
        eta, curvature = (np.repeat(each, len(names)) for each in np.broadcast_arrays(rates, curvatures))
        basis = dict(zip(names, np.tile(np.eye(len(names)), len(eta) // len(names)), strict=True))
        values = basis | {"g": curvature * basis["w"], "eta": eta} | dict(constants)
        after = Working(rule, values, lambda point: curvature * point).after(names)
        return after.reshape(len(names), -1, len(names)).transpose(1, 0, 2)

    samples = matrices([1, 1, 1, 1, _SCALE], [0, 1, 2, _SCALE, 1])
    flat, curved, twice, sharper, faster = samples
    if not np.isfinite(samples).all() or not np.allclose(twice - curved, curved - flat):
        return None

    def first_unstable(products: Vector) -> int:
        steps = flat + products[:, None, None] * (curved - flat)
        return int(np.argmax(np.abs(np.linalg.eigvals(steps)).max(axis=1) >= 1))

    # Only the product of rate and curvature may matter, and on level ground any w may rest.
    by_product = np.allclose(np.poly(sharper), np.poly(faster))
    slowest = np.sort(np.abs(1 - np.linalg.eigvals(flat)))
    if not (by_product and slowest[0] < 1e-12 and slowest[1:].min(initial=1) > 1e-6):
        return None
    products = _PRODUCTS
    for _ in range(6):
        if not (place := first_unstable(products)):
            return None
        products = np.linspace(products.item(place - 1), products.item(place), 33)
    # Where the curvature is slight, each step leaves 1 − gain·rate·curvature of the way.
    slope = (np.poly(curved) - np.poly(flat)).sum() / np.polyval(np.polyder(np.poly(flat)), 1)
    limit, gain = float(f"{products[-1]:.8g}"), float(f"{slope:.8g}")
    return Traits(first_rate=_SHARE_OF_LIMIT * limit / math.sqrt(max(gain, 1)), stability=limit, gain=gain)


@lru_cache(maxsize=64)
def traits_of(rule: Rule, constants: Constants) -> Traits:
    with np.errstate(all="ignore"):
        if "eta" not in rule.given:
            return Traits(RateUnit.SHARE)
        is_linear = program_of(rule).is_linear and len(rule.memory) <= _MOST_MEMORY
        if is_linear and (found := _linear_traits(rule, constants)):
            return found
        usual, steeper, further = (
            _first_move(rule, constants, w, loss) for w, loss in ((1, 1), (1, _SCALE), (_SCALE, _SCALE))
        )
        if not 0 < usual < math.inf or steeper > usual * math.sqrt(_SCALE):
            return Traits()
        if further > usual * math.sqrt(_SCALE):
            return Traits(RateUnit.SHARE)
        return Traits(RateUnit.DISTANCE, _FIRST_STEP / usual)
