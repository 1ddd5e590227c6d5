"""The learning rate of each lane, as the clock moves."""

from descentlab.compiled.arrays import Integers, Vector
from descentlab.compiled.intrinsics import invoke_for_float
from descentlab.compiled.kernels import Kernel, inlined
from descentlab.engine.state import PER_EPOCH, WARMUP, Run


@inlined
def _rate(run: Run, first: float, steps: int, epochs: int) -> float:
    rate = first
    if run.schedule:
        time = epochs if run.settings[PER_EPOCH] else steps
        rate = invoke_for_float(run.schedule, (run.schedule_settings, first, float(time)))
    warmup = run.settings[WARMUP]
    return rate * ((steps + 1) / warmup) if steps + 1 < warmup else rate


@inlined
def set_rates(run: Run, lanes: int) -> None:
    time = (run.epochs if run.settings[PER_EPOCH] else run.steps) if run.schedule else 0
    if time == run.rates_time and run.steps >= run.settings[WARMUP]:
        return
    run.rates_time = time
    rates = run.step.rate
    for lane in range(lanes):
        same = lane > 0 and run.first_rate[lane] == run.first_rate[lane - 1]
        rates[lane] = rates[lane - 1] if same else _rate(run, run.first_rate[lane], run.steps, run.epochs)
    for i in range(1, len(run.probe.w)):
        for lane in range(lanes):
            rates[i * lanes + lane] = rates[lane]


@Kernel
def rates_at(run: Run, steps: Integers, steps_per_epoch: int, rates: Vector) -> None:
    for i in range(len(steps)):
        rates[i] = _rate(run, run.cells.rate, steps[i], steps[i] // steps_per_epoch)
