"""Follows the minimum from a penalty that crushes every weight down to one that hardly matters."""

import numpy as np

from descentlab.compiled.arrays import Vector
from descentlab.defaults.planning import choose_start
from descentlab.engine.descent import Ending, ending_of
from descentlab.engine.plan import curvature_cost
from descentlab.messages.errors import InputError
from descentlab.operations.context import Context
from descentlab.operations.explore.penalties.models import PenaltyPathAnswer, PenaltyPathRequest
from descentlab.outcome.downhill import downhill_plan
from descentlab.outcome.experiments import rounded
from descentlab.outcome.point import without_level_directions
from descentlab.problems.regression.regression import Regression

_MOST_NANOSECONDS = 5e7  # For one Newton step, of which each strength takes a few.
_FEWEST_STEPS, _NANOSECONDS_EACH = 50, 2e7
_MOST_STEPS = 3_000
_CRUSHING = 1e6  # Times the greatest curvature.
_FLATTEST = 1e-10  # Of the greatest curvature. A direction that is flatter has no say in the range.


def _with(request: PenaltyPathRequest, context: Context, **penalties: float) -> Regression:
    spec = request.problem.model_copy(update=penalties)
    problem = context.problem(request.model_copy(update={"problem": spec}))
    assert isinstance(problem, Regression)
    return problem


def _descend(problem: Regression, w: Vector) -> Ending:
    """By the judge's Newton steps, which are quick however ill-conditioned the fit is."""
    steps = max(_FEWEST_STEPS, int(_NANOSECONDS_EACH / curvature_cost(problem)))
    return ending_of(downhill_plan(problem, w, min(steps, _MOST_STEPS)))


def _check(request: PenaltyPathRequest, context: Context) -> None:
    problem = context.problem(request)
    if not (isinstance(problem, Regression) and problem.convex and problem.smooth):
        raise InputError("explore.path_needs_convex_fit", ("problem",))
    if not problem.predictor.penalised.any():
        raise InputError("regression.no_features", ("problem", "features"))
    if curvature_cost(problem) > _MOST_NANOSECONDS:
        raise InputError("explore.path_too_costly", ("problem",))


def _strengths(request: PenaltyPathRequest, context: Context, plain: Regression) -> tuple[Vector, Vector]:
    """And the fit that has no weights, from which the path sets out."""
    penalised, w = plain.predictor.penalised > 0, choose_start(plain, None, request.seed)
    hessian = without_level_directions(plain.hessian(w), plain.level_groups)
    least, *_, greatest = np.linalg.eigvalsh(hessian[penalised][:, penalised]).tolist() * 2
    greatest = greatest or 1.0
    flatness = max(least / greatest, _FLATTEST)
    w = _descend(_with(request, context, l1=0.0, l2=_CRUSHING * greatest), w).params
    if request.penalty == "l1":  # It leaves only zeros once it outweighs the steepest slope.
        steepest = np.abs(plain.at(w)[1][penalised]).max() or 1.0
        low, high = steepest * flatness**0.5 / 100, 1.3 * steepest
    else:  # It halves a weight where it equals half the curvature.
        low, high = greatest * flatness / 1000, 10 * greatest
    own = getattr(request.problem, request.penalty) or low
    spread = np.geomspace(min(low, own), max(high, own), request.count)
    return np.unique([rounded(strength) for strength in spread.tolist()]), w


def penalty_path(request: PenaltyPathRequest, context: Context) -> PenaltyPathAnswer:
    """The best weights at each strength of the L2 or the L1 penalty, with their held-out loss."""
    _check(request, context)
    plain = _with(request, context, l1=0.0, l2=0.0)
    strengths, w = _strengths(request, context, plain)
    points, complete = np.full((len(strengths), len(w)), np.nan), True
    for at in reversed(range(len(strengths))):
        if not (complete := context.watch.proceed(1 - (at + 1) / len(strengths))):
            break
        ending = _descend(_with(request, context, **{request.penalty: strengths.item(at)}), w)
        w = ending.params
        if ending.stopped_by == "converged":
            points[at] = w
    found = ~np.isnan(points[:, 0])
    order = np.argsort(-np.abs(points[found]).sum(axis=0), kind="stable")
    order = order[plain.predictor.penalised[order] > 0]
    with context.watch.until(np.inf):
        training, held = plain.losses(points), plain.holdout_losses(points)
    return PenaltyPathAnswer(
        penalty=request.penalty,
        strengths=strengths,
        parameters=[plain.parameters[at] for at in order],
        weights=points.T[order],
        nonzero=np.where(found, np.count_nonzero(points[:, order], axis=1), np.nan),
        training_loss=training,
        holdout_loss=held,
        best=strengths[np.nanargmin(held)] if held is not None and found.any() else None,
        complete=complete,
    )
