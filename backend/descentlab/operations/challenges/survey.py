"""What the rate map finds for a challenge. Each attempt is held against it, so it is remembered."""

import threading
from typing import Any, NamedTuple

import numpy as np
from cachetools import LRUCache
from xxhash import xxh3_128_intdigest

from descentlab.compiled.arrays import Integers, Vector
from descentlab.engine.plan import Plan
from descentlab.messages.errors import InputError
from descentlab.operations.context import Context
from descentlab.operations.explore.rates.models import RateScanRequest
from descentlab.operations.explore.rates.scans import map_rates, momentum_setting, scan_momenta, scan_rates
from descentlab.operations.explore.work import ARRIVED, DIVERGED
from descentlab.operations.runs.models import RunRequest
from descentlab.operations.surfaces.minima import known_minima
from descentlab.schema.modelling import to_json

# Losses that differ by less than this share of the whole descent are the same minimum's. At a kink, a point
# that is right to eight digits has a loss that is right to no more.
_SMOOTH_BLUR, _KINKED_BLUR = 1e-12, 1e-6


class Survey(NamedTuple):
    quickest: dict[str, Any] | None  # A patch for the method, of the cell that is at the minimum soonest.
    lowest: dict[str, Any] | None  # Of the cell that ends lowest.
    losses: Vector  # At the ends of the cells that didn't diverge.
    floor: float  # A minimum with a loss up to this is the minimum, and not a local one.
    is_mapped: bool


class _Cells(NamedTuple):
    patches: list[dict[str, Any]]
    outcome: Integers
    steps: Integers
    loss: Vector


_surveys: LRUCache[int, Survey] = LRUCache(64)
_lock = threading.Lock()


def _cells(request: RunRequest, plan: Plan, allow: list[str], context: Context) -> _Cells:
    """The rate finder's map, or as much of it as the allowed controls reach."""
    setting = momentum_setting(request.method)
    has_momentum = setting is not None and bool({"optimizer", f"optimizer.{setting}"} & set(allow))
    asked = RateScanRequest(**dict(request))
    if "learning_rate" not in allow:
        if not has_momentum:
            return _Cells([], *np.zeros((3, 0), np.int64))
        momenta, outcome, ends = scan_momenta(plan)
        patches = [{"optimizer": {setting: momentum}} for momentum in momenta.tolist()]
        return _Cells(patches, outcome.ravel(), ends.steps.ravel(), ends.loss.ravel())
    scan: Any = (map_rates if has_momentum else scan_rates)(asked, context)
    rows = (
        [{"optimizer": {setting: momentum}} for momentum in scan.momenta.tolist()] if has_momentum else [{}]
    )
    rated = [{"learning_rate": rate, **row} for row in rows for rate in scan.rates.tolist()]
    return _Cells(rated, scan.outcome.ravel(), scan.steps.ravel(), scan.final_loss.ravel())


def _floor(plan: Plan, arrivals: Vector) -> float:
    problem = plan.problem
    lowest = min(
        [*arrivals.tolist(), *(known.loss for known in known_minima(problem, [plan.start]))], default=None
    )
    if lowest is None or problem.convex:
        return np.inf
    descent = abs(problem.at(plan.start)[0] - lowest)
    return lowest + (_SMOOTH_BLUR if problem.smooth else _KINKED_BLUR) * descent + _SMOOTH_BLUR * abs(lowest)


def _surveyed(request: RunRequest, plan: Plan, allow: list[str], context: Context) -> Survey:
    patches, outcome, steps, loss = _cells(request, plan, allow, context)
    floor = _floor(plan, loss[outcome == ARRIVED])
    if not context.watch.proceed():  # Part of a map would give another best each time.
        raise InputError("challenge.out_of_time")

    def least(scores: Any, counted: Any) -> dict[str, Any] | None:
        return patches[np.where(counted, scores, np.inf).argmin()] if counted.any() else None

    kept = (outcome != DIVERGED) & np.isfinite(loss)
    quickest = least(steps, (outcome == ARRIVED) & (loss <= floor))
    return Survey(quickest, least(loss, kept), loss[kept], floor, bool(patches))


def survey(request: RunRequest, plan: Plan, allow: list[str], context: Context) -> Survey:
    """`request` is the plan's, filled in."""
    key = xxh3_128_intdigest(to_json([request, allow]))
    with _lock:
        found = _surveys.get(key)
    if found is None:
        found = _surveyed(request, plan, allow, context)
        with _lock:
            _surveys[key] = found
    return found
