"""Puts the questions in order, and words the answer."""

import math

from descentlab.engine.descent import Descent, Ending, Path
from descentlab.messages import say
from descentlab.outcome import cures
from descentlab.outcome.case import Case, Finding
from descentlab.outcome.models import Diagnosis
from descentlab.outcome.motion import motion_finding
from descentlab.outcome.runaway import escape_finding, floorless_finding, sunk_finding
from descentlab.outcome.scouting import Scout
from descentlab.outcome.site import length
from descentlab.outcome.stationary import stationary_finding


def _find(case: Case) -> Finding:
    if case.ending.stopped_by == "non_finite":
        return escape_finding(case, case.end.w)
    stationary = stationary_finding(case)
    on_a_cusp = not case.problem.smooth and case.end.steepness > 100 * case.first_steepness
    if stationary and stationary.code == "flat" and on_a_cusp:  # Its slope drowns every other test.
        stationary = None
    # Where slope and curvature both fade, the loss may only be flattening out on its way down.
    faded = stationary and (stationary.code == "flat" or stationary.sentence == "minimum_not_unique")
    if stationary and not faded:
        return stationary
    if stationary and case.is_thrown_off:
        return stationary._replace(cure=cures.calm(case))
    descended = case.end.loss <= case.first_loss
    step = case.newton[1]
    on_a_point = faded and case.end.steepness and step is not None and length(step) < 1e-3 * case.size
    # Between separable classes the slope underflows, and its last digits can make any step look short.
    on_a_point = on_a_point and not case.problem.separates_classes(case.end.w)
    floorless = floorless_finding(case, not stationary) if descended and not on_a_point else None
    if not floorless and (stationary or case.ending.stopped_by in ("converged", "no_progress")):
        floorless = sunk_finding(case)
    return floorless or stationary or motion_finding(case)


def diagnose(descent: Descent, ending: Ending, path: Path, scout: Scout) -> Diagnosis:
    """The descent is spent afterwards: the verdict may run it on to see what comes."""
    case = Case(descent, ending, path, scout)
    finding = _find(case)
    evidence = {
        "loss": case.end.loss,
        "first_loss": case.first_loss,
        "grad_norm": case.end.steepness,
        "first_grad_norm": case.first_steepness,
        "learning_rate": case.rate,
        **finding.evidence,
    }
    message = say(f"verdict.{finding.sentence}", steps=ending.steps, limit=case.stability_limit, **evidence)
    if finding.code in ("diverged", "oscillating") and case.problem.scaling_cure():
        message += " " + say("verdict.unscaled")
    if case.eps_dominates:
        message += " " + say("verdict.eps_dominates", gradient=max(case.first_steepness, case.end.steepness))
    return Diagnosis(
        code=finding.code,
        message=message,
        stability_limit=case.stability_limit,
        evidence={
            name: value if math.isfinite(value) else None
            for name, value in evidence.items()
            if not isinstance(value, str)
        },
        cure=finding.cure,
    )
