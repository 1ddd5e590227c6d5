"""Runs that are worth seeing side by side on a table: their shared length, and rates that tell them apart.

The default rates keep noise out of sight, and let batch descent finish at once. Here each variant's floor is
a share of the whole fall of the loss, so the picture looks alike in any units.
"""

import math
from collections.abc import Iterator

import numpy as np

from descentlab.compiled.arrays import Vector
from descentlab.defaults.planning import affordable_steps
from descentlab.defaults.rate import default_rate, time_to_cross_valley
from descentlab.engine.descent import Descent
from descentlab.engine.plan import Plan, step_cost
from descentlab.engine.stopping import Stop
from descentlab.methods.method import Method
from descentlab.outcome.experiments import rounded
from descentlab.outcome.point import SAMPLE_ROWS, Point, batch_share
from descentlab.problems.problem import CHUNK_NANOSECONDS, Problem
from descentlab.runtime.limits import limits, round_size

_FEWEST_EPOCHS, _USUAL_EPOCHS, _MOST_EPOCHS = 3, 40, 200
# How far above the lowest loss each variant may end, as a share of the fall from the start.
_HEIGHTS = {"batch": 1e-5, "minibatch": 1e-3, "stochastic": 1e-2}
_RUNGS, _RUNG = 24, 0.75
_TRIAL_STEPS, _TRIAL_NANOSECONDS, _TRIAL_POINTS = 5_000, 2e7, 60
_BATCH = Method(line_search="none")


def shared_epochs(problem: Problem, methods: list[Method], start: Vector, seed: int) -> int:
    """Enough for batch descent to overtake the small batches, if each of the methods can afford so many."""
    with np.errstate(all="ignore"):
        crossing = time_to_cross_valley(Point(problem, start, CHUNK_NANOSECONDS), _BATCH)
    needed = crossing / default_rate(problem, _BATCH, start, seed) if problem.smooth else math.inf
    wanted = round_size(min(needed, _MOST_EPOCHS), _USUAL_EPOCHS, _MOST_EPOCHS)
    affordable = min(
        min(affordable_steps(problem, method), limits().max_steps) // method.steps_per_epoch(problem.rows)
        for method in methods
    )
    return max(_FEWEST_EPOCHS, min(wanted, affordable))


def telling_batch_size(rows: int) -> int:
    """A power of two about midway between one row and all, and no more than the usual size."""
    return min(_BATCH.batch_size, 2 ** max(1, round(math.log2(rows) / 2)))


def _calm_rate(problem: Problem, method: Method, start: Vector) -> float:
    """Above it, a far-off row throws the run further away than it was, too seldom for a trial to notice."""
    rows, sharpest = method.batch_rows(problem.rows), problem.row_curvature(start)
    return 2 / sharpest * math.sqrt(rows) / (rows if problem.summed else 1) if sharpest else math.inf


def _ladder(
    problem: Problem, method: Method, top: float, start: Vector, epochs: int, seed: int
) -> Iterator[tuple[float, float]]:
    """Ever smaller rates, each with the loss at which a trial ends. For a noisy one, its late mean."""
    sample = problem.sample(SAMPLE_ROWS)
    affordable = max(epochs, int(_TRIAL_NANOSECONDS / step_cost(sample, method)))
    stop = Stop(max_steps=min(epochs * method.steps_per_epoch(problem.rows), _TRIAL_STEPS, affordable))
    for rung in range(_RUNGS):
        rate = rounded(top * _RUNG**rung)
        descent = Descent(Plan(sample, method, rate, start, stop, seed), _TRIAL_POINTS)
        descent.advance(proceed=lambda _: problem.watch.proceed())
        losses = descent.path().loss
        late = losses[-1 if method.variant == "batch" else len(losses) // 2 :].mean()
        yield rate, math.inf if descent.ending().stopped_by == "non_finite" else float(late)
        if not problem.watch.proceed():
            return


def telling_rates(
    problem: Problem, noisy: list[Method], start: Vector, epochs: int, seed: int
) -> list[float]:
    """The rate of plain batch descent, and then those of the noisy methods, whose steps are no longer."""
    safe = default_rate(problem, _BATCH, start, seed)
    with np.errstate(all="ignore"):
        trials = _ladder(problem, _BATCH, safe, start, epochs, seed)
        batch_rate, lowest = next(trials)
        fall = problem.sample(SAMPLE_ROWS).at(start)[0] - lowest
        for rate, loss in trials:  # The slowest that still arrives, so that its curve spans the epochs.
            if not loss < lowest + _HEIGHTS["batch"] * fall:
                break
            batch_rate = rate
        rates = [batch_rate]
        for (
            method
        ) in noisy:  # The fastest that levels off low enough. Failing that, the one that ends lowest.
            losses = {}
            top = min(batch_rate / batch_share(problem, method), _calm_rate(problem, method, start))
            for rate, losses[rate] in _ladder(problem, method, top, start, epochs, seed):
                if losses[rate] <= lowest + _HEIGHTS[method.variant] * fall:
                    break
            rates.append(min(losses, key=lambda rate: (losses[rate], rate)))
    return rates
