"""What a regression amounts to at given parameters: its scores, its closed form and its notes."""

import math
from typing import Any, NamedTuple

import numpy as np

from descentlab.compiled.arrays import Vector
from descentlab.messages import say
from descentlab.problems.regression.classifying import classes_of, confusion, probabilities
from descentlab.problems.regression.closed_form import solve
from descentlab.problems.regression.fit import Exact, Fit, Holdout
from descentlab.problems.regression.matrices import rows_to_solve
from descentlab.problems.regression.models.linear import LinearPredictor
from descentlab.problems.regression.regression import Regression
from descentlab.problems.regression.scaling import Spread
from descentlab.problems.regression.separation import Separation
from descentlab.runtime.byte_cache import remembered
from descentlab.runtime.limits import limits

_SOLVING_SECONDS = 1e-9  # At worst, for each parameter cubed.


def report(problem: Regression, w: Vector) -> Fit:
    selection, held = problem.selection, problem.held_out
    fit = Fit(
        rows_used=problem.rows,
        rows_dropped=selection.dropped,
        classes=list(selection.classes) if selection.classes else None,
        notes=[str(note) for note in (*problem.design.notes, *problem.predictor.notes)],
        exact=exact(problem),
        **_scores(problem, w, selection.target.spread),
        **problem.describe(w),
    )
    if held and selection.holdout_target:
        fit.holdout = Holdout(
            rows=held.rows, loss=held.losses(w)[0], **_scores(held, w, selection.holdout_target)
        )
    if problem.classifies and problem.predictor.linear:
        _tell_separation(fit, problem, problem.separation(w))
    elif selection.classes and not problem.classifies:
        first, second = selection.classes
        fit.notes.append(say("regression.coded", column=selection.target.column, first=first, second=second))
    if fit.exact and not fit.exact.unique:
        size = len(problem.parameters)
        key = "regression.too_few_rows" if problem.rows < size else "regression.dependent"
        fit.notes.append(say(key, rows=problem.rows, parameters=size, rank=fit.exact.rank))
    elif problem.has_closed_form and not (fit.exact or problem.terms):
        fit.notes.append(say("regression.no_closed_form"))
    return fit


def _tell_separation(fit: Fit, problem: Regression, found: Separation) -> None:
    l2, is_softmax = problem.request.l2, problem.selection.outputs > 1
    fit.separable = None if found is Separation.UNKNOWN else found is Separation.COMPLETE
    if problem.terms:  # These may keep the weights from growing.
        return
    if found is Separation.COMPLETE:
        key = "separable_hinge" if problem.hinged else "separable_with_l2" if l2 else "separable"
        fit.notes.append(say(f"regression.{key}"))
    elif found is Separation.PARTIAL and not (l2 or problem.hinged):
        fit.notes.append(say("regression.some_separable" if is_softmax else "regression.partly_separable"))


def _scores(problem: Regression, w: Vector, target: Spread) -> dict[str, Any]:
    if not problem.classifies:
        return _explained(problem.squared_error(w), target)
    if problem.selection.outputs > 1:  # All its scores at once could fill the memory.
        return _tally(problem, problem.targets, problem.chosen_classes(w))
    return scores_of(problem, problem.predict(w[None], problem.full_rows)[0], problem.targets, target)


def _tally(problem: Regression, actual: Vector, chosen: np.ndarray) -> dict[str, Any]:
    counts = confusion(problem, actual, chosen)
    return {"r2": None, "rmse": None, "accuracy": counts.trace() / len(actual), "confusion": counts.tolist()}


def scores_of(problem: Regression, outputs: np.ndarray, actual: Vector, target: Spread) -> dict[str, Any]:
    """From the model's outputs at one point, as `Regression.predict` gives them."""
    scores = _tally(problem, actual, classes_of(problem, outputs)) if problem.classifies else {}
    if problem.hinged or problem.selection.outputs > 1:
        return scores
    with np.errstate(over="ignore", invalid="ignore"):
        errors = (probabilities(problem, outputs) if problem.classifies else outputs) - actual
        return scores | _explained(float(np.square(errors).sum()), target)


def _explained(squared_error: float, target: Spread) -> dict[str, Any]:
    rmse = math.sqrt(squared_error / target.rows)
    ratio = math.inf if target.constant or not target.deviation else rmse / target.deviation
    scores = {"r2": 1 - ratio * ratio, "rmse": rmse}
    return {name: value if math.isfinite(value) else None for name, value in scores.items()}


class _Solved(NamedTuple):
    exact: Exact | None
    nbytes: int


def exact(problem: Regression) -> Exact | None:
    predictor, design, l2 = problem.predictor, problem.design, problem.request.l2
    if problem.terms or not (problem.has_closed_form and isinstance(predictor, LinearPredictor)):
        return None
    if _SOLVING_SECONDS * len(design.terms) ** 3 > limits().max_seconds / 4:
        return None

    def prepare() -> _Solved:
        rows = rows_to_solve(problem.table, design, problem.part, problem.watch)
        found = solve(design, rows, np.where(predictor.penalised, l2 / problem.weight, 0.0))
        if found is None:
            return _Solved(None, 0)
        length = math.hypot(*(predictor.penalised * found.params))
        found.params.flags.writeable = False
        answer = Exact(
            params=found.params,
            loss=problem.weight * found.squared_error + l2 * length * length,
            unique=found.unique,
            rank=found.rank,
            condition_number=found.condition_number,
            **_explained(found.squared_error, problem.selection.target.spread),
            **predictor.describe_coefficients(found.params, found.coefficients),
        )
        return _Solved(answer, 500 * len(found.params))

    return remembered(("exact", design.key, problem.weight, l2), prepare).exact
