"""Sets a challenge, and judges an attempt by making its run."""

import math
from typing import Any, NamedTuple

import numpy as np

from descentlab.engine.plan import Plan
from descentlab.engine.stopping import Stop
from descentlab.messages import say
from descentlab.messages.errors import InputError
from descentlab.operations.challenges.controls import allowed, check_changes, controls_of
from descentlab.operations.challenges.models import (
    AttemptAnswer,
    AttemptRequest,
    Best,
    Challenge,
    ChallengeAnswer,
    Score,
)
from descentlab.operations.challenges.survey import Survey, survey
from descentlab.operations.context import Context
from descentlab.operations.runs.models import RunAnswer, RunRequest
from descentlab.operations.runs.plans import filled_request, plan_request
from descentlab.operations.runs.runs import run
from descentlab.outcome.experiments import rounded
from descentlab.schema.patches import patched
from descentlab.schema.validation import validated

_USUAL_STEPS = 100
_USUAL_LENGTH = 1_000
_SLACK = 1.5  # The suggested steps, in multiples of the best's.
_SHARE_MEETING = 0.1  # Of the map's cells, for the suggested loss.


class _Set(NamedTuple):
    """A challenge with nothing left open."""

    request: RunRequest
    allow: list[str]
    steps: int
    target_loss: float | None  # None where the goal is the minimum.
    plan: Plan
    survey: Survey


def _patched(request: RunRequest, patch: dict[str, Any]) -> RunRequest:
    method = validated(type(request.method), patched(request.method.model_dump(), patch))
    return request.model_copy(update={"method": method})


def _settled(challenge: Challenge, context: Context) -> _Set:
    given, steps, target = challenge.request, challenge.steps, challenge.target_loss
    if challenge.goal == "minimum" and target is not None:
        raise InputError("challenge.loss_of_minimum", ("target_loss",))
    is_for_loss = challenge.goal == "loss" or target is not None
    # A run for the minimum goes on past the goal, so that a student sees by how much it misses.
    length = (
        steps or _USUAL_STEPS if is_for_loss else max(given.stop.max_steps or _USUAL_LENGTH, 2 * (steps or 0))
    )
    stopping = given.model_copy(update={"stop": Stop(max_steps=length, converged=True)})
    plan = plan_request(context.problem(given), stopping)
    request, allow = filled_request(plan, given.max_points), allowed(plan.method, challenge.allow)
    found = survey(request, plan, allow, context)
    if is_for_loss:
        if target is None:
            usual = (
                np.quantile(found.losses, _SHARE_MEETING)
                if len(found.losses)
                else run(request, context).final.loss
            )
            whole = math.ceil if usual > 0 else math.floor
            target = math.copysign(rounded(abs(usual), 4, whole), usual) if usual else 0.0
        return _Set(request, allow, length, target, plan, found)
    if steps is not None:
        return _Set(request, allow, steps, None, plan, found)
    fewest = run(_patched(request, found.quickest), context).steps if found.quickest else 0
    steps = min(math.ceil(rounded(_SLACK * fewest, 2, math.ceil)), length) if fewest else _USUAL_STEPS
    return _settled(challenge.model_copy(update={"steps": steps}), context)


def _shortfall(challenge: _Set, answer: RunAnswer) -> str | None:
    """Why the run isn't at the minimum: the end of a message's key."""
    code = answer.diagnosis.code
    if not (code == "minimum" or (code == "flat" and challenge.plan.problem.convex)):
        return "no_minimum"
    if answer.stopped_by not in ("converged", "no_progress"):
        return "unsettled"
    return "local" if answer.final.loss > challenge.survey.floor else None


def _score(challenge: _Set, answer: RunAnswer) -> Score:
    steps, loss = None if _shortfall(challenge, answer) else answer.steps, answer.final.loss
    if challenge.target_loss is None:
        return Score(met=steps is not None and steps <= challenge.steps, steps=steps, loss=loss)
    # A run that broke off has only its last finite loss to show.
    lasted = answer.stopped_by not in ("non_finite", "time_limit")
    return Score(met=lasted and loss <= challenge.target_loss, steps=steps, loss=loss)


def _best(challenge: _Set, context: Context) -> Best | None:
    is_for_minimum = challenge.target_loss is None
    if not (patch := challenge.survey.quickest if is_for_minimum else challenge.survey.lowest):
        return None
    score = _score(challenge, run(_patched(challenge.request, patch), context))
    return None if is_for_minimum and score.steps is None else Best(**dict(score), patch=patch)


def _task(challenge: _Set) -> str:
    labels = [
        each.label.lower() for each in controls_of(challenge.request.method) if each.name in challenge.allow
    ]
    *most, last = labels
    controls = say("challenge.both", some=", ".join(most), last=last) if most else last
    if challenge.target_loss is None:
        return say("challenge.task_minimum", steps=challenge.steps, controls=controls)
    return say("challenge.task_loss", loss=challenge.target_loss, steps=challenge.steps, controls=controls)


def _lecturers_notes(challenge: _Set, best: Best | None, opening: Score) -> list[str]:
    notes = [say("challenge.met_already")] * opening.met
    if best is None:
        return [*notes, say("challenge.none_found" if challenge.survey.is_mapped else "challenge.unmapped")]
    values = {"η": best.patch.get("learning_rate"), **best.patch.get("optimizer", {})}
    settings = ", ".join(f"{name} = {value:g}" for name, value in values.items() if value is not None)
    goal = "steps" if challenge.target_loss is None else "loss"
    found = say(f"challenge.found_{goal}", steps=best.steps, loss=best.loss, settings=settings)
    return [found, *notes] + [say("challenge.beyond_map")] * (not best.met)


def set_challenge(request: Challenge, context: Context) -> ChallengeAnswer:
    """Fills a challenge in, and says whether the rate map finds a way to meet it."""
    challenge = _settled(request, context)
    best, opening = _best(challenge, context), _score(challenge, run(challenge.request, context))
    filled = {name: getattr(challenge, name) for name in ("request", "allow", "steps", "target_loss")}
    return ChallengeAnswer(
        challenge=Challenge(**filled, goal="minimum" if challenge.target_loss is None else "loss"),
        task=_task(challenge),
        controls=controls_of(challenge.request.method),
        best=best,
        opening=opening,
        notes=_lecturers_notes(challenge, best, opening),
    )


def _message(challenge: _Set, answer: RunAnswer, score: Score) -> str:
    if challenge.target_loss is None:
        key = _shortfall(challenge, answer) or ("met_minimum" if score.met else "too_slow")
    else:
        key = "met_loss" if score.met else "too_high" if score.loss > challenge.target_loss else "broke_off"
    return say(f"challenge.{key}", steps=answer.steps, loss=score.loss, goal=challenge.steps)


def _comparison(challenge: _Set, score: Score, best: Score) -> str:
    if challenge.target_loss is not None:
        gap = score.loss - best.loss
        side = "level" if gap == 0 else "behind" if gap > 0 else "ahead"
        return say(f"challenge.loss_{side}", best=best.loss, gap=abs(gap))
    if score.steps is None or best.steps is None:
        return say("challenge.steps_of_best", best=best.steps)
    gap = score.steps - best.steps
    side = "level" if gap == 0 else "behind" if gap > 0 else "ahead"
    return say(f"challenge.steps_{side}", best=best.steps, gap=abs(gap))


def judge_attempt(request: AttemptRequest, context: Context) -> AttemptAnswer:
    """Makes the attempt's run, and holds it against the goal and against the rate map's best."""
    challenge, attempt = _settled(request.challenge, context), request.attempt
    filled = filled_request(plan_request(context.problem(attempt), attempt), attempt.max_points)
    check_changes(challenge.request, filled, challenge.allow)
    answer = run(filled, context)
    score, best = _score(challenge, answer), _best(challenge, context)
    return AttemptAnswer(
        **dict(score),
        task=_task(challenge),
        message=_message(challenge, answer, score),
        best=best and Score(met=best.met, steps=best.steps, loss=best.loss),
        comparison=_comparison(challenge, score, best) if best else "",
    )
