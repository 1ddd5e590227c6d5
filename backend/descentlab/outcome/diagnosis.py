"""Words a finding: what happened, the cause that an experiment showed, and which rule stopped the run."""

import math

from descentlab.compiled.arrays import Vector
from descentlab.engine.descent import Descent, Ending, Path
from descentlab.messages import area, say
from descentlab.methods.optimizers.custom import Custom
from descentlab.outcome.case import Case
from descentlab.outcome.experiments import Laboratory
from descentlab.outcome.findings import Finding, finding_of
from descentlab.outcome.models import Cure, Diagnosis
from descentlab.outcome.overfitting import Best, overfit_of, stop_at, would_overfit
from descentlab.outcome.point import Point


def _stability_limit(case: Case, finding: Finding) -> float | None:
    """Theory's limit is local, unless the loss is quadratic. So after an overshoot it is measured."""
    method, trial = case.method, finding.cured and finding.cured.trial
    if case.problem.terms and not finding.overshot and (case.end.is_held or finding.code != "minimum"):
        return None  # Steps that the proximal step cuts short are stable at larger rates.
    if not method.optimizer.stability() or case.problem.quadratic:
        return case.end.stability_limit(method)
    if not case.smooth:  # No constant rate settles on a kink.
        return None
    if finding.overshot:
        is_comparable = trial and trial.has_settled and trial.plan.problem is case.problem
        if not (trial and is_comparable and case.smaller_rates):
            return None
        goal = Point(case.problem, trial.ending.params, case.allowance)
        return case.experiments.measured_limit(
            goal, (not goal.is_held and goal.stability_limit(method)) or math.inf
        )
    if finding.code in ("flat", "unbounded"):
        return None
    lead = case.lead if finding.code in ("still_descending", "noise_floor", "stalled") else None
    points = [case.end, Point(case.problem, lead.w, case.allowance)] if lead and lead.arrived else [case.end]
    return min(filter(None, (point.stability_limit(method) for point in points)), default=None)


def _sets_off_uphill(case: Case) -> bool:
    """As a typed rule with the wrong sign does."""
    if not isinstance(case.optimizer, Custom) or case.noisy or len(case.path.step) < 2:
        return False
    start, after = case.path.params[:2]
    return bool(case.path.step[1] == 1 and case.problem.at(start)[1] @ (after - start) > 0)


def _causes(case: Case, finding: Finding, limit: float | None) -> list[str]:
    """Only what a run with that one thing changed has shown, or theory on a quadratic."""
    causes, cured = [], finding.cured
    key = cured.key if cured else ""
    if finding.code == "unbounded":
        return ["passed_minimum"] if finding.overshot else []
    if finding.overshot and _sets_off_uphill(case):
        return ["uphill"]
    if finding.overshot and key != "safeguard":
        is_plain = case.plan.steps_per_epoch == 1 and case.method.line_search == "none"
        if limit and is_plain and case.plan.rate >= limit * (1 - 1e-9):
            causes.append("over_limit" if case.plan.rate > 1.001 * limit else "at_limit")
        elif key == "smaller_rate" or (finding.code == "diverged" and case.smaller_rates):
            causes.append("too_large")
    if key == "rate" and cured and cured.trial.plan.rate > 2 * case.plan.rate:
        causes.append("too_small")
    return causes + [key] * (f"cause_{key}" in area("verdict"))


def _with_holdout(case: Case, finding: Finding, best: Best) -> tuple[Finding, list[str], list[Cure]]:
    """With held-out rows a lower loss needn't be better. Gives the finding, its sentences and its cures."""
    cures = [finding.cured.cure] if finding.cured else []
    if finding.overshot or finding.code in ("diverged", "left_domain"):
        return finding, [finding.sentence], cures
    if overfit := overfit_of(case, best):
        opening = [
            overfit.sentence,
            *[finding.sentence] * (finding.code not in ("still_descending", "minimum")),
        ]
        return finding._replace(cured=None, figures=finding.figures | overfit.figures), opening, overfit.cures
    if case.ending.stopped_by == "patience":
        return finding._replace(cured=None), [finding.sentence], [stop_at(best)] * bool(best.step)
    if (
        finding.code == "still_descending"
        and finding.cured
        and (later := would_overfit(case, finding.cured.trial))
    ):
        figures = finding.figures | later
        return finding._replace(cured=None, figures=figures), [finding.sentence, "would_overfit"], []
    return finding, [finding.sentence], cures


def _digits_to_tell_apart(first: float, last: float) -> int:
    """Under a large constant, the usual four would say that the loss went from 1e+04 to 1e+04."""
    return next((digits for digits in range(4, 13) if f"{first:.{digits}g}" != f"{last:.{digits}g}"), 4)


def diagnose(
    descent: Descent,
    ending: Ending,
    path: Path,
    tail: list[Vector],
    laboratory: Laboratory,
    best: Best | None = None,
) -> Diagnosis:
    case = Case(descent, ending, path, tail, laboratory)
    finding = finding_of(case)
    opening, cures = [finding.sentence], [finding.cured.cure] if finding.cured else []
    if best:
        finding, opening, cures = _with_holdout(case, finding, best)
    limit = None if _sets_off_uphill(case) else _stability_limit(case, finding)
    evidence = {
        "loss": case.end.loss,
        "first_loss": case.first_loss,
        "grad_norm": case.end.gradient_norm,
        "first_grad_norm": case.first_gradient_norm,
        "learning_rate": path.rate.item(-1),
        **finding.figures,
    }
    causes = [f"cause_{cause}" for cause in _causes(case, finding, limit)]
    figures = {"steps": ending.steps, "epochs": case.plan.stop.max_epochs, "rate": case.plan.rate, **evidence}
    figures["digits"] = _digits_to_tell_apart(case.first_loss, case.end.loss)
    if case.end.is_held and any("{grad_norm" in area("verdict")[key].en for key in opening):
        causes.insert(0, "projected")
    sentences = [*opening, *causes, f"stopped_{ending.stopped_by}"]
    return Diagnosis(
        code=finding.code,
        message=" ".join(
            say(f"verdict.{key}", limit=limit, patience=case.plan.stop.patience, **figures)
            for key in sentences
        ),
        stability_limit=limit,
        evidence={
            name: value if math.isfinite(value) else None
            for name, value in evidence.items()
            if not isinstance(value, str)
        },
        cure=cures[0] if cures else None,
        alternatives=cures[1:],
        overfits=opening[0].startswith("overfits"),
    )
