"""Whether a fit got worse on the held-out rows while it got better on its own, and what helps."""

import math
from typing import NamedTuple

import numpy as np

from descentlab.engine.descent import Descent, Path
from descentlab.messages import say
from descentlab.outcome.case import Case
from descentlab.outcome.cures import Change, patch_for, planned
from descentlab.outcome.experiments import Trial, rounded
from descentlab.outcome.models import Cure
from descentlab.problems.problem import Problem

# The mean loss of n rows is uncertain by about √(2/n) of itself, so a smaller rise may be their luck.
_LUCK, _LEAST_RISE = 2.0, 0.05
_ROUNDING = 1e-9  # Of the first loss.
_PENALTIES = (1e-2, 1e-3, 1e-1, 1e-4, 1.0)  # The likeliest first, since the allowance may run out.
_WEAKER = (0.1, 0.01)  # Of the penalty that a run has.
_MOST_NANOSECONDS = 3e8
_LATE_POINTS = 15
_LONG = 10  # Times the best step.
_CURED = 0.8  # Of the held-out loss.


class Best(NamedTuple):
    loss: float
    step: int


class Overfit(NamedTuple):
    sentence: str  # Its key in the `verdict` area.
    figures: dict[str, float]
    cures: list[Cure]


def best_of(descent: Descent, path: Path) -> Best | None:
    """The least held-out loss. The loop saw it after each epoch, and the path has steps in between."""
    if not descent.plan.problem.held_rows:
        return None
    found = [Best(*descent.least_holdout())]
    if descent.plan.steps_per_epoch > 1:
        losses = np.asarray(descent.plan.problem.holdout_losses(path.params))
        found += map(Best, losses.tolist(), path.step.tolist())
    return min((each for each in found if each.loss < math.inf and each.step <= path.step[-1]), default=None)


def _held_out(trial: Trial) -> float:
    return np.asarray(trial.plan.problem.holdout_losses(trial.ending.params[None])).item()


def _is_worse(case: Case, loss: float, than: float) -> bool:
    margin = max(_LEAST_RISE, _LUCK * math.sqrt(2 / case.problem.held_rows))
    return loss > (1 + margin) * than + _ROUNDING * case.first_loss


def _late_losses(case: Case) -> list[float]:
    """On the held-out rows. One point of a noisy run says little."""
    points = case.late.params[-_LATE_POINTS:] if case.noisy else case.end.w[None]
    return np.asarray(case.problem.holdout_losses(points)).tolist()


def would_overfit(case: Case, trial: Trial) -> dict[str, float] | None:
    """The held-out losses now and of a trial, if that gains on the training rows at the others' cost."""
    now, later = _late_losses(case)[-1], _held_out(trial)
    is_worse = later > (1 + _LEAST_RISE) * now and _is_worse(case, later, trial.ending.loss)
    return {"holdout_loss": now, "later_holdout_loss": later} if is_worse else None


def stop_at(best: Best) -> Cure:
    """The run itself has been there. Stopping rules change none of its numbers."""
    change = say("cure.stop_there", steps=best.step)
    return Cure(
        message=say("cure.gives_holdout", change=change, loss=best.loss),
        patch={"stop": {"max_steps": best.step}},
    )


def _stronger_penalties(problem: Problem) -> list[Change]:
    strengths = (rounded(share * (problem.rows if problem.summed else 1)) for share in _PENALTIES)
    return [Change("regularise", {}, {"l2": l2}) for l2 in strengths if l2 > vars(problem.request)["l2"]]


def _weaker_penalties(problem: Problem) -> list[Change]:
    own = vars(problem.request)
    return [
        Change(key, {}, {name: rounded(share * own[name])})
        for name, key in (("l2", "regularise"), ("l1", "lasso"))
        for share in _WEAKER
        if own[name]
    ]


def _penalty(case: Case, changes: list[Change], best: Best, loss: float) -> tuple[Cure, float] | None:
    """The penalty that did best on the held-out rows, and its loss there, if that is well below `loss`."""
    experiments = case.experiments
    if changes and case.ending.stopped_by != "time_limit":
        needed = 2 * len(_PENALTIES) * case.ending.steps * case.descent.step_cost
        experiments.left = max(experiments.left, 0) + min(needed + 1e7, _MOST_NANOSECONDS)
    tried = []
    # A penalty adds curvature, which the run's own rate may not bear.
    method = {"learning_rate": None} if case.optimizer.stability() else {}
    for change in (each._replace(method=method, steps=case.plan.most_steps) for each in changes):
        plan = planned(case, change)
        trial = plan and experiments.run(plan)
        # One that was cut short would owe its loss to early stopping.
        if trial and (
            trial.has_settled or trial.ending.steps >= min(case.ending.steps, _LONG * max(best.step, _LONG))
        ):
            tried.append((_held_out(trial), change, trial))
    better = [each for each in tried if each[0] < _CURED * loss]
    if not better:
        return None
    least, change, trial = min(better, key=lambda each: each[0])
    message = say("cure.gives_holdout", change=say(f"cure.{change.key}", **change.problem), loss=least)
    return Cure(message=message, patch=patch_for(case, change, trial)), least


def _has_risen(case: Case, best: Best, loss: float) -> bool:
    """Clearly, while the training loss fell: by now, or on the way without coming all the way back."""
    # A thinned path may lack the best step. The point after it has fallen at least as far.
    path, after = case.path, int(case.path.step.searchsorted(best.step))
    if case.end.loss >= path.loss[after] or loss <= (1 + _LEAST_RISE) * best.loss:
        return False
    if _is_worse(case, loss, best.loss):
        return True
    if case.noisy:
        return False
    # Only where the training loss was the least so far, since an overshoot raises both losses.
    lows = path.params[after:][path.loss[after:] == np.minimum.accumulate(path.loss[after:])]
    return _is_worse(case, np.asarray(case.problem.holdout_losses(lows)).max(), loss)


def overfit_of(case: Case, best: Best) -> Overfit | None:
    """The held-out loss is well above the training loss, and an earlier step or a penalty avoids that."""
    *_, loss = late = _late_losses(case)
    typical = min(loss, float(np.median(late)))
    if not _is_worse(case, typical, case.end.loss):
        return None
    stronger = _penalty(case, _stronger_penalties(case.problem), best, loss)
    penalty, penalised_loss = stronger or (None, math.inf)
    figures = {"holdout_loss": loss, "best_holdout_loss": best.loss, "best_step": best.step}
    if not penalty and (
        weaker := _penalty(case, _weaker_penalties(case.problem), best, min(loss, best.loss))
    ):
        return Overfit("penalty_too_strong", figures, [weaker[0]])
    if _has_risen(case, best, typical):
        cures = [stop_at(best) if best.step else None, penalty]
        return Overfit("overfits", figures, [cure for cure in cures if cure])
    # Newton's method is there in one step, so its path shows no rise.
    is_cured = _is_worse(case, typical, penalised_loss)
    return Overfit("overfits_unpenalised", figures, [penalty]) if penalty and is_cured else None
