"""The review of a path that someone's own code produced."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from descentlab.compiled.arrays import Matrix
from descentlab.compiled.numerics.vectors import column_norms
from descentlab.defaults.planning import choose_start, plan_run
from descentlab.engine.descent import Descent, Path
from descentlab.engine.plan import Plan
from descentlab.engine.stopping import Stop
from descentlab.messages import say
from descentlab.messages.errors import InputError
from descentlab.operations.context import Context
from descentlab.operations.reviews.explaining import Explanation, explain, mistakes
from descentlab.operations.reviews.following import (
    Code,
    Difference,
    OutOfTimeError,
    Walker,
    first_difference,
    follow,
)
from descentlab.operations.reviews.mistakes import with_method
from descentlab.operations.reviews.models import ReviewAnswer, ReviewRequest
from descentlab.operations.reviews.precision import Points, with_precision
from descentlab.operations.reviews.printouts import LOC
from descentlab.operations.reviews.reading import listed, read_path
from descentlab.operations.runs.plans import filled_request
from descentlab.operations.runs.runs import trajectory_of
from descentlab.operations.steps.rounding import TWO_DIGITS
from descentlab.operations.steps.slips import unscaled_problem
from descentlab.problems.objective import GRADIENT
from descentlab.problems.problem import Problem

_TWO_DIGITS_OFF = 0.005  # Of a number. Rounding it to two digits or fewer can change it by more.
_FINE = 1e-6  # Of the largest number. Printing more digits than this would show nothing new.
_OVERFLOWING = {True: 1e18, False: 1e150}  # Its square is near the largest single, and the largest double.


def _plans(problem: Problem, request: ReviewRequest, given: Matrix) -> list[Plan]:
    """The runs that the request may mean. Code of one's own takes rows in order, and a run shuffles them."""
    try:
        start = choose_start(problem, given[0].tolist(), request.seed)
    except InputError as error:
        error.loc = LOC
        raise
    steps, stop = len(given) - 1, request.stop
    if stop.max_steps is None and stop.max_epochs is None:
        stop = Stop(max_steps=steps)
    plan = replace(plan_run(problem, request.method, start, stop, request.seed), stop=Stop(max_steps=steps))
    if plan.method.variant == "batch" or "sampling" in request.method.model_fields_set:
        return [plan]
    return [with_method(plan, sampling="in_order"), plan]


def _path_of(plan: Plan, given: Matrix) -> Path:
    """As far as the points, the loss and the gradient are finite."""
    losses, gradients, right_rows = plan.problem.evaluated(given, GRADIENT)
    if not plan.problem.watch.proceed():
        raise InputError("review.out_of_time", LOC, step=0)
    is_finite = np.isfinite(np.column_stack([given, losses, gradients])).all(axis=1)
    count = len(given) if is_finite.all() else int(is_finite.argmin())
    steps, norms = np.arange(count), np.empty(count)
    column_norms(plan.problem.projected_gradients(given[:count], gradients[:count]).T.copy(), norms)
    rates, step_sizes = Descent(plan).rates(steps), np.full(count, np.nan)
    return Path(steps, given[:count], losses[:count], norms, rates, step_sizes, right_rows[:count])


def _last_difference(plan: Plan, points: Points, path: Path, following: Matrix) -> Difference | None:
    """For the step to a point that is no number. That is right only where the method itself overflows."""
    walker = Walker(Code(plan))
    for w in points.values:
        expected = w + walker.move(w, w)
    if not max(abs(expected).max(), path.grad_norm[-1]) < _OVERFLOWING[points.is_single]:
        return None
    return Difference(len(points.values) - 1, expected, ~np.isfinite(following[0]))


def _difference(plan: Plan, points: Points) -> Difference | None:
    found = first_difference(Code(plan), points)
    return found if found and follow(Code(plan), points, carries_rounded=True) else None


def _closest(
    plans: list[Plan], points: Points, unscaled: Problem | None
) -> tuple[Plan, Difference | None, Explanation | None]:
    """The plan that the path follows, or else the one that explains it, or that it follows the longest."""
    differing = []
    for plan in plans:
        if not (difference := _difference(plan, points)):
            return plan, None, None
        differing.append((plan, difference))
    differing.sort(key=lambda pair: -pair[1].step)
    for plan, difference in differing:
        if explanation := explain(plan, points, difference, unscaled):
            return plan, difference, explanation
    return *differing[0], None


def _is_coarse(points: Points) -> bool:
    """Whether the rounding is more than a slight part of even the longest step."""
    moves = abs(np.diff(points.values, axis=0))
    return bool(points.rounding[1:].max() > max(TWO_DIGITS * moves.max(), _FINE * abs(points.values).max()))


def _agrees_barely(plan: Plan, points: Points) -> bool:
    """Only if the start, which has a digit or two, is taken for a rounded one."""
    is_short = points.rounding[0].max() > _TWO_DIGITS_OFF * abs(points.values[0]).max()
    return bool(is_short and follow(Code(plan), points))


def _exact_mistake(
    plan: Plan, points: Points, unscaled: Problem | None
) -> tuple[Difference, Explanation] | None:
    """Short numbers may be no rounding at all, but just what a mistake gives."""
    exact = points.taken_exactly()
    difference = first_difference(Code(plan), exact)
    if difference and (points.values != points.values[0]).any():  # Else its steps may be too short to show.
        with suppress(OutOfTimeError):
            for found in mistakes(plan, exact, difference, unscaled):
                return difference, found
    return None


def _unexplained(plan: Plan, difference: Difference, is_number: bool) -> str:
    sentences = [say("review.unexplained" if is_number else "review.no_number")]
    if not difference.wrong.all():
        names = [name for name, wrong in zip(plan.problem.parameters, difference.wrong, strict=True) if wrong]
        sentences.append(say("step.look_at", names=listed(names)))
    if is_number and plan.steps_per_epoch > 1:
        sentences.append(say("review.batches"))
    return " ".join(sentences)


@np.errstate(all="ignore")
def review(request: ReviewRequest, context: Context) -> ReviewAnswer:
    """Says whether a path from someone's own code is this method's. If not, where it leaves, and why."""
    problem = context.problem(request)
    given, is_scientific, notes = read_path(request.path, problem.parameters, context.watch)
    plans = _plans(problem, request, given)
    path = _path_of(plans[0], given)
    # The step out of the function's domain can still be checked, if it led to numbers.
    count = len(path.step) + int(np.isfinite(given[len(path.step) :][:1]).all(axis=1).sum())
    points = with_precision(given[:count], is_scientific[:count])
    unscaled = unscaled_problem(problem, request, context)

    plan, difference, explanation = _closest(plans, points, unscaled)
    if not difference and len(path.step) == count < len(given):
        difference = _last_difference(plan, points, path, given[count:])
    if count > 1 and _is_coarse(points):
        exactly = (
            _exact_mistake(plan, points, unscaled) if difference or _agrees_barely(plan, points) else None
        )
        difference, explanation = exactly or (difference, explanation)
        notes += (
            [] if exactly or (explanation and explanation.slip == "unchanged") else [say("review.coarse")]
        )

    if difference:
        why = (
            explanation.sentence
            if explanation
            else _unexplained(plan, difference, difference.step + 1 < count)
        )
        message = say("review.differs", step=difference.step, next=difference.step + 1, why=why)
    else:
        message = say("review.agrees", method=plan.method.optimizer.label, rate=plan.rate, steps=count - 1)
    if len(path.step) < len(given):
        notes.append(say("review.not_finite", point=len(path.step)))
    if difference and request.method.learning_rate is None:
        notes.append(say("review.no_rate", rate=plan.rate))
    return ReviewAnswer(
        agrees=not difference,
        first_difference=difference.step if difference else None,
        slip=explanation.slip if explanation else None,
        message=message,
        fits=explanation.fits if explanation else None,
        given=given[difference.step + 1] if difference else None,
        expected=difference.expected if difference else None,
        parameters=list(problem.parameters),
        steps=len(given) - 1,
        request=filled_request(plan, request.max_points),
        trajectory=trajectory_of(plan, path.thinned(request.max_points)),
        notes=notes,
    )
