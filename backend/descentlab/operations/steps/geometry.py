"""What a step looks like: its arrows, the quadratic model where it starts, and its line search."""

from collections.abc import Collection

import numpy as np

from descentlab.compiled.arrays import Vector
from descentlab.engine.descent import Descent
from descentlab.messages import say
from descentlab.methods.step import KEPT_TRIALS
from descentlab.operations.steps.models import Geometry, Part, QuadraticModel, Search, Update
from descentlab.outcome.point import Point

_NANOSECONDS = 5e7  # For the model, and for the loss along the line. Playback asks at every step.
_OUTLINE_POINTS = 73
_FEWEST_ALPHAS, _MOST_ALPHAS = 9, 61
_SINGULAR = 1e-12  # Of the greatest curvature.
_ROUNDING = 1e-9


def _parts(descent: Descent, update: Update) -> list[Part]:
    """None where something else has had a say, as a projection or a line search that turned back has."""
    parts = descent.plan.method.optimizer.parts(update.learning_rate, update.gradient, update.state_before)
    arrows = (update.line_search or 1.0) * np.array(list(parts.values()))
    if not parts or not np.abs(arrows.sum(axis=0) - update.update).max() <= _ROUNDING * np.abs(arrows).max():
        return []
    named = zip(parts, arrows, strict=True)
    return [Part(name=name, label=say(f"step.part_{name}"), vector=arrow) for name, arrow in named]


def _model(here: Point) -> QuadraticModel | None:
    if len(here.w) > 2 or not here.problem.smooth or here.problem.terms or here.hessian is None:
        return None
    curvatures, axes = np.linalg.eigh(here.hessian)
    if np.abs(curvatures).min() <= _SINGULAR * np.abs(curvatures).max():
        return None
    step = -axes @ (here.gradient @ axes / curvatures)
    centre, change = here.w + step, 0.5 * float(here.gradient @ step)
    is_saddle = curvatures[0] < 0 < curvatures[-1]
    if len(here.w) == 1:
        shares = np.linspace(-1.5, 1.5, _OUTLINE_POINTS)
        outline = np.column_stack([centre + shares * step, here.loss + change * (1 - shares**2)])
    else:
        turns = np.linspace(0, 2 * np.pi, 0 if is_saddle else _OUTLINE_POINTS)
        radii = np.sqrt(np.abs(2 * change / curvatures))
        outline = centre + (np.column_stack([np.cos(turns), np.sin(turns)]) * radii) @ axes.T
    if not np.isfinite([*outline.ravel(), *centre, change]).all():
        return None
    kind = "saddle" if is_saddle else "minimum" if curvatures[0] > 0 else "maximum"
    return QuadraticModel(newton_point=centre, newton_loss=here.loss + change, kind=kind, outline=outline)


def _verdict(is_last: bool, is_low: bool, slope: float) -> str:
    if is_last or not is_low:
        return say("step.trial_accepted" if is_last else "step.trial_high")
    return say("step.trial_short" if slope < 0 else "step.trial_long")


def _search(descent: Descent, update: Update, here: Point, trials_before: int) -> Search | None:
    step, problem = descent.loop.step, here.problem
    if not update.line_search or problem.terms:  # A projected search follows no line.
        return None
    direction: Vector = update.update / update.line_search
    tried = step.tried[np.arange(trials_before, step.trials)[-KEPT_TRIALS:] % KEPT_TRIALS]
    points = here.w + np.outer(tried, direction)
    losses, gradients = problem.gradients(points)
    # Trials that went far too far would leave the others no room.
    reach = 1.08 * min(max(tried.max(), 1.5 * update.line_search), 8 * update.line_search)
    count = int(np.clip(_NANOSECONDS / problem.gradient_cost, _FEWEST_ALPHAS, _MOST_ALPHAS))
    alphas = np.union1d(np.linspace(0, reach, count), tried[tried < reach])
    allowed = step.search_settings[0] * float(here.gradient @ direction)
    is_low = losses <= here.loss + allowed * tried
    return Search(
        direction=direction,
        alphas=alphas,
        losses=problem.losses(here.w + np.outer(alphas, direction)),
        armijo=here.loss + allowed * alphas,
        trial_alphas=tried,
        trial_points=points,
        trial_losses=losses,
        trial_verdicts=[
            _verdict(at == len(tried) - 1, is_low[at], slope)
            for at, slope in enumerate(gradients @ direction)
        ],
    )


def geometry_of(descent: Descent, update: Update, trials_before: int, include: Collection[str]) -> Geometry:
    """Of the update that the descent has just made."""
    here = Point(descent.plan.problem, update.point, _NANOSECONDS) if include else None
    return Geometry(
        parts=_parts(descent, update),
        model=_model(here) if here and "model" in include else None,
        search=_search(descent, update, here, trials_before) if here and "search" in include else None,
    )
