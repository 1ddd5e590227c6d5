"""The start for a request that gives none."""

import math
import threading

import numpy as np
from cachetools import LRUCache, cached

from descentlab.compiled.arrays import Vector
from descentlab.engine.descent import Descent, ending_of
from descentlab.engine.plan import Plan, step_cost
from descentlab.engine.stopping import Stop
from descentlab.methods.method import Method
from descentlab.methods.optimizers.levenberg_marquardt import LevenbergMarquardt
from descentlab.problems.problem import Problem
from descentlab.problems.regression.regression import Regression

_FITTER = Method(optimizer=LevenbergMarquardt(), line_search="none")
_FIT_STEPS = 300
_FIT_STOP = Stop(max_steps=_FIT_STEPS, converged=True)
_FIT_ROWS = 256
_ALLOWANCE = 1.5e8  # Nanoseconds, for all the trial fits.
_ENOUGH_AGREEING = 6
_REMEMBERED_STARTS = 256


def _leading_lowest(sample: Problem, starts: list[Vector]) -> Vector:
    """The first of the starts from which a quick fit ends lowest."""
    best, lowest, agreeing = starts[0], math.inf, 0
    steps_left = _ALLOWANCE / step_cost(sample, _FITTER)
    exact = 1e-20 * sample.at(best)[0]
    for w in starts:
        ending = ending_of(Plan(sample, _FITTER, 1.0, w, _FIT_STOP))
        loss = max(ending.loss, exact)
        if loss < (1 - 1e-6) * lowest:
            best, lowest, agreeing = w, loss, 0
        agreeing += loss <= (1 + 1e-6) * lowest and ending.stopped_by == "converged"
        steps_left -= ending.steps + 1
        if agreeing == _ENOUGH_AGREEING or steps_left < 0:
            break
        sample.watch.proceed()
    return best


def _off_the_plateau(sample: Regression, start: Vector) -> Vector:
    """The first point on a quick fit's way that is halfway from a flat line to the best fit.

    From further out, plain descent only flattens the model, and shows nothing of its shape.
    """
    descent = Descent(Plan(sample, _FITTER, 1.0, start, _FIT_STOP), _FIT_STEPS + 1)
    descent.advance()
    path = descent.path()
    flat = sample.weight * sample.rows * float(sample.targets.var())
    halfway = max((flat + path.loss[-1]) / 2, path.loss[-1])
    if not (beyond := int((path.loss <= halfway).argmax())):
        return start
    between = np.linspace(path.params[beyond - 1], path.params[beyond], 33)
    nearer = between[(sample.losses(between) <= halfway).argmax()]
    again = ending_of(Plan(sample, _FITTER, 1.0, nearer, _FIT_STOP))
    return nearer if again.loss <= (1 + 1e-6) * path.loss[-1] + 1e-20 * flat else start


@cached(LRUCache(_REMEMBERED_STARTS), lambda problem: (problem.identity, problem.seed), threading.Lock())
def _fitted_start(problem: Regression) -> Vector | None:
    """Remembered, since every picture and every run of a typed model asks for it."""
    starts, sample = problem.promising_starts(), problem.sample(_FIT_ROWS)
    if len(starts) > 1 and (sample.terms or not sample.least_squares):
        # The quick fits need plain squares, and only show the way.
        squared = sample.request.model_copy(update={"loss": "mse", "l1": 0.0, "constraint": None})
        sample = Regression(squared, sample.seed, sample.table, sample.predictor, sample.watch, sample.part)
    if len(starts) > 1 and _FIT_STEPS * step_cost(sample, _FITTER) < _ALLOWANCE:
        best = _off_the_plateau(sample, _leading_lowest(sample, list(starts)))
        if all(np.isfinite(values).all() for values in problem.gradients(best)):
            return best
    return problem.default_start()


def default_start(problem: Problem) -> Vector | None:
    """None where the default is a random start. Don't change the array."""
    if not isinstance(problem, Regression) or problem.convex or problem.classifies:
        return problem.default_start()
    with problem.watch.until(math.inf):  # What is remembered mustn't depend on the time that was left.
        return _fitted_start(problem)
