"""Changes to a request that mend what went wrong, each as a sentence and a JSON merge patch."""

from typing import Any

from descentlab.compiled.arrays import Vector
from descentlab.defaults.rate import default_rate, rounded
from descentlab.engine.stopping import Stop
from descentlab.messages import say
from descentlab.methods.optimizer import RateUnit
from descentlab.outcome.case import Case
from descentlab.outcome.models import Cure
from descentlab.schema.modelling import Request

_UNTIL_CONVERGED = dict.fromkeys(Stop.model_fields) | {"converged": True}


def _cure(key: str, patch: dict[str, Any], **arguments: Any) -> Cure:
    return Cure(message=say(f"cure.{key}", **arguments), patch=patch)


def _replacing(old: Request, new: dict[str, Any]) -> dict[str, Any]:
    """A patch that leaves nothing of the old object."""
    return dict.fromkeys(vars(old)) | new


def _method(case: Case, changes: dict[str, Any]) -> dict[str, Any]:
    whole = {
        key: _replacing(getattr(case.method, key), changes[key])
        for key in changes.keys() & {"optimizer", "schedule"}
    }
    return {"method": changes | whole}


def _default_rate(case: Case) -> float:
    return default_rate(case.problem, case.method, case.plan.start, case.plan.seed)


def _scale(case: Case, also: dict[str, Any] | None = None, key: str = "scale") -> Cure | None:
    if scaling := case.problem.scaling_cure():
        return _cure(key, {"problem": scaling, "start": None} | (also or {"method": {"learning_rate": None}}))
    return None


def _safeguard(case: Case) -> Cure | None:
    changes = case.optimizer.safeguarded()
    if changes is None or case.method.line_search != "none":
        return None
    return _cure("safeguard", _method(case, changes | {"learning_rate": None}))


def _set_rate(rate: float) -> Cure:
    return _cure("rate", {"method": {"learning_rate": rounded(rate)}}, rate=rounded(rate))


def calm(case: Case) -> Cure:
    """For a run that diverged or bounces."""
    if cure := _safeguard(case) or _scale(case):
        return cure
    rate = rounded(min(_default_rate(case), case.plan.rate / 2))
    if case.problem.smooth or case.optimizer.second_order:
        return _set_rate(rate)
    patch = anneal(case).patch  # No constant rate settles on a kink.
    return _cure("rate_anneal", patch | {"method": patch["method"] | {"learning_rate": rate}}, rate=rate)


def larger_rate(case: Case) -> Cure:
    rate = _default_rate(case)
    return _set_rate(rate) if rate > 2 * case.plan.rate else _switch(case)


def _go_on_steadily(case: Case) -> Cure:
    steady = _method(case, {"schedule": {"name": "constant"}, "learning_rate": None})
    return _cure("go_on_steadily", steady | {"stop": _UNTIL_CONVERGED})


def go_on(case: Case) -> Cure:
    if not case.noisy and not (case.plan.stop.converged and case.ending.steps >= 10_000):
        # A falling rate dies out first, and steps of a set size may never arrive or never settle.
        if case.method.schedule.rate or case.optimizer.rate_unit is RateUnit.DISTANCE:
            return _go_on_steadily(case)
        return _cure("go_on", {"stop": _UNTIL_CONVERGED})
    if not case.noisy or case.ending.stopped_by == "time_limit":
        return _switch(case)
    steps = 5 * max(case.ending.steps, 20)
    return _cure("more_steps", {"stop": _replacing(case.plan.stop, {"max_steps": steps})}, steps=steps)


def _switch(case: Case) -> Cure:
    """To the method that is least troubled by curvature."""
    if not case.problem.smooth:
        return _for_kinks(case)
    name = "levenberg_marquardt" if case.problem.least_squares and len(case.end.w) <= 50 else "lbfgs"
    method = _replacing(case.method, _method(case, {"optimizer": {"name": name}})["method"])
    patch = {"method": method, "stop": _UNTIL_CONVERGED}
    return _cure("go_on", {"stop": _UNTIL_CONVERGED}) if name == case.optimizer.name else _cure(name, patch)


def precondition(case: Case) -> Cure:
    return _scale(case) or _switch(case)


def unstick(case: Case) -> Cure | None:
    """For a method that found no step."""
    return _safeguard(case) if case.problem.smooth else _for_kinks(case)


def _for_kinks(case: Case) -> Cure:
    """Kinks defeat every method that trusts the slope to change slowly."""
    steps = {"max_steps": 20_000}
    changes = _method(case, {"optimizer": {"name": "adam"}, "schedule": {"name": "cosine"}})["method"]
    patch = {"method": _replacing(case.method, changes), "stop": _replacing(case.plan.stop, steps)}
    return _scale(case, patch, "scale_kinks") or _cure("kinks", patch)


def keep_rate(case: Case) -> Cure:
    if case.stability_limit and case.plan.rate > 0.9 * case.stability_limit and not case.noisy:
        return _go_on_steadily(case)  # Only its fall kept the first rate from diverging.
    return _cure("keep_rate", _method(case, {"schedule": {"name": "constant"}}))


def anneal(case: Case) -> Cure:
    """Lets the rate fall to nothing over the run."""
    steps = max(case.ending.steps, 200)
    patch = _method(case, {"schedule": {"name": "cosine"}})
    if case.ending.stopped_by not in ("max_steps", "max_epochs") or steps > case.ending.steps:
        patch["stop"] = _replacing(case.plan.stop, {"max_steps": steps})
    return _cure("anneal", patch)


def remove_noise(case: Case) -> Cure:
    changes = {"variant": "batch", "noise": 0, "learning_rate": None, "schedule": {"name": "constant"}}
    return _cure("remove_noise", _method(case, changes) | {"stop": _UNTIL_CONVERGED})


def smaller_eps(case: Case) -> Cure:
    optimizer = case.optimizer
    shrink = 1e-8 * case.first_steepness / optimizer.eps_scale()
    eps = vars(optimizer)["eps"]
    eps = rounded(eps * (shrink if eps == optimizer.eps_scale() else shrink**2))
    return _cure("eps", {"method": {"optimizer": {"eps": eps}, "learning_rate": None}}, eps=eps)


def no_weight_decay(case: Case) -> Cure:
    return _cure("no_decay", {"method": {"optimizer": {"weight_decay": 0}, "learning_rate": None}})


def stay_inside(case: Case) -> Cure:
    if case.noisy or case.optimizer.rate_unit is RateUnit.DISTANCE:
        return _set_rate(min(_default_rate(case), case.plan.rate / 10))
    return _safeguard(case) or _cure("backtrack", {"method": {"line_search": "backtracking"}})


def regularise(case: Case) -> Cure:
    l2 = rounded(0.01 * (case.problem.rows if case.problem.summed else 1))
    return _cure("regularise", {"problem": {"l2": l2}, "method": {"learning_rate": None}}, l2=l2)


def nudge(case: Case, downhill: Vector) -> Cure:
    """Starts a little way down from a saddle or a maximum, with a method that won't climb back."""
    start = case.end.w + 0.01 * case.size * downhill
    patch: dict[str, Any] = {"start": dict(zip(case.problem.parameters, start.tolist(), strict=True))}
    if guarded := _safeguard(case):
        return _cure("nudge_safeguard", patch | guarded.patch | {"stop": _UNTIL_CONVERGED})
    return _cure("nudge", patch)
