"""The learning rate of each lane at each step."""

from descentlab.compiled.arrays import Integers, Vector
from descentlab.compiled.intrinsics import invoke_for_float
from descentlab.compiled.kernels import Kernel, inlined
from descentlab.engine.state import Loop, Rates


@inlined
def _rate(rates: Rates, first: float, steps: int, epochs: int) -> float:
    rate = first
    if rates.schedule:
        rate = invoke_for_float(
            rates.schedule, (rates.own, first, float(epochs if rates.per_epoch else steps))
        )
    return rate * ((steps + 1) / rates.warmup) if steps + 1 < rates.warmup else rate


@inlined
def set_rates(loop: Loop, width: int) -> None:
    rates, rate = loop.rates, loop.step.rate
    time = (loop.epochs if rates.per_epoch else loop.steps) if rates.schedule else 0
    if time == rates.time and loop.steps > rates.warmup:
        return
    rates.time = time
    for lane in range(width):
        same = lane > 0 and rates.first[lane] == rates.first[lane - 1]
        rate[lane] = rate[lane - 1] if same else _rate(rates, rates.first[lane], loop.steps, loop.epochs)
    for i in range(1, len(loop.probe.w)):
        for lane in range(width):
            rate[i * width + lane] = rate[lane]


@Kernel
def rates_at(rates: Rates, steps: Integers, steps_per_epoch: int, found: Vector) -> None:
    """Those of the first lane."""
    for i in range(len(steps)):
        found[i] = _rate(rates, rates.first[0], steps[i], steps[i] // steps_per_epoch)
