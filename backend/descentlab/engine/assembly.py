"""Lays a plan out in the arrays that the loop works on.

Making those arrays takes longer than a short run does, so a loop that is dropped leaves them for the next.
"""

import weakref
from collections.abc import Hashable
from typing import Any, NamedTuple

import numpy as np

from descentlab.compiled.arrays import Integers, Matrix, Vector
from descentlab.compiled.memory import aligned
from descentlab.engine.convergence import surroundings_of
from descentlab.engine.plan import AFFORDABLE_CURVATURE, Plan, curvature_cost, curvature_form, makes_trials
from descentlab.engine.state import (
    NEVER,
    Holdout,
    Lanes,
    Loop,
    Queue,
    Rates,
    Recorder,
    Rule,
    Sampler,
    Screen,
    Stopping,
)
from descentlab.methods.declared import setting_fields, settings_of
from descentlab.methods.line_search import SEARCH_SETTINGS, line_search
from descentlab.methods.method import Method
from descentlab.methods.newton_system import new_newton_system
from descentlab.methods.optimizer import Kept
from descentlab.methods.proximal import backtracking_on_arc
from descentlab.methods.sampling import SAMPLINGS
from descentlab.methods.schedules import Schedule
from descentlab.methods.step import KEPT_TRIALS, Step
from descentlab.problems.objective import Probe
from descentlab.problems.problem import Problem
from descentlab.problems.proximal.face import face_probe, new_face, no_face
from descentlab.problems.proximal.terms import no_proximal

# A search can't be interrupted, so on much data it may only halve a step so often. Sixty halvings pass
# through all the digits of a float.
_FEWEST_TRIALS, _SEARCH_NANOSECONDS = 60, 3e9
_SMALL_CURVATURE = (
    1e6  # Nanoseconds. A larger problem's arrays are too large to keep, and gain nothing by it.
)


class _Layout(NamedTuple):
    """All that a problem's arrays depend on."""

    optimizer: Hashable
    schedule: type[Schedule]
    rate_formula: str | None
    width: int
    memory_rows: int
    stochastic: bool
    looks_around: bool  # Trials and the test of convergence evaluate other points than w.
    keeps_ends: bool
    follows_holdout: bool


def _new_rule(kept: Kept) -> Rule:
    function, own, settings, scalars, state = kept
    rule = Rule(function=function.address, own=own.address, settings=settings, scalars=scalars, state=state)
    vars(rule)["owner"] = own  # The rule holds only its address.
    return rule


def _new_rates(schedule: Schedule, width: int) -> Rates:
    zeros = dict.fromkeys(setting_fields(type(schedule)), 0.0)
    own = schedule.own(**zeros, **schedule.parts()) if schedule.rate else None
    rates = Rates(
        first=np.zeros(width),
        schedule=schedule.rate.address if schedule.rate else 0,
        own=own.address if own else 0,
        settings=own.numbers(len(zeros)) if own else np.zeros(len(zeros)),
    )
    vars(rates)["owner"] = own  # `rates` holds only its address.
    return rates


def _new_stopping(problem: Problem, width: int, spare: Probe) -> Stopping:
    start, tested_w, moved = aligned(3, len(problem.parameters), width)
    return Stopping(
        around=surroundings_of(problem, spare),
        start=start,
        tested_w=tested_w,
        tested_loss=aligned(width),
        moved=moved,
        convergence_norm=np.zeros(width),
    )


def _new_parts(problem: Problem, method: Method, layout: _Layout) -> dict[str, Any]:
    """The fields of a `Loop` that can serve one plan after another."""
    size, width = len(problem.parameters), layout.width
    probe = problem.batch_probe() if layout.stochastic else problem.probe(width)
    spare = problem.probe() if layout.looks_around else probe
    terms, goes_elsewhere = problem.terms, method.optimizer.looks_ahead or method.optimizer.more_gradients()
    face = new_face(terms.new_proximal(), problem.probe()) if terms and layout.looks_around else no_face()
    if terms and method.optimizer.proximal:
        probe.subgradient = spare.subgradient = 0
    held = problem.holdout_probe() if layout.follows_holdout else None
    # With `update` just after `rate`, the compiler's test for overlap would give short vectors a scalar loop.
    update, added_noise, rate, previous = aligned(4, size * width)
    return {
        "probe": probe,
        "step": Step(
            w=probe.w.reshape(-1, copy=False),
            gradient=probe.gradient.reshape(-1, copy=False),
            rate=rate,
            update=update,
            summed=int(problem.summed),
            kept=np.empty((4, size * width if goes_elsewhere else 0)),
            prox=terms.new_proximal() if terms else no_proximal(),
            proposed=np.zeros(size * width if terms else 0),
            face=face,
            memory=np.empty((layout.memory_rows, size)),
            probe=probe,
            trial=spare,
            system=new_newton_system(size),
            curvature_form=curvature_form(problem),
            most_trials=0,
            search_settings=np.zeros(len(SEARCH_SETTINGS)),
            tried=np.zeros(KEPT_TRIALS),
        ),
        "previous": previous if layout.keeps_ends else np.zeros(0),
        "rule": _new_rule(method.optimizer.lay_out(probe, added_noise)),
        "rates": _new_rates(method.schedule, width),
        "sampler": Sampler(seed=np.zeros(width, np.int64), stochastic=layout.stochastic, added=added_noise),
        "stopping": _new_stopping(problem, width, face_probe(face) if terms else spare),
        "holdout": Holdout(followed=held is not None, probe=held or probe),
        "screen": Screen(
            threshold=aligned(width), squares=aligned(width), flagged=aligned(width).view(np.int64)
        ),
    }


def _set_numbers(loop: Loop, plan: Plan, converged: bool) -> None:
    """Those that hold for a whole run. `driver.begin_block` sets the ones that change as it goes."""
    method, stop = plan.method, plan.stop
    rule, rates, sampler, rules = loop.rule, loop.rates, loop.sampler, loop.stopping
    rule.settings[:] = list(method.optimizer.settings().values())
    rule.clip = method.clip or 0.0
    rule.line_search, loop.step.search_settings[:] = line_search(
        method.line_search or "none", method.search_settings()
    )
    if plan.problem.is_held(method.optimizer.proximal) and method.line_search == "backtracking":
        rule.line_search = backtracking_on_arc.address
    loop.holdout.patience = stop.patience or NEVER
    if plan.problem.terms:  # A review may have turned it off, to follow code that leaves the step out.
        loop.step.prox.active = 1
    loop.step.most_trials = max(_FEWEST_TRIALS, int(_SEARCH_NANOSECONDS / plan.problem.gradient_cost))
    rates.settings[:] = list(settings_of(method.schedule).values())
    rates.per_epoch, rates.warmup = method.schedule.per == "epoch", method.schedule.warmup
    sampler.sampling, sampler.noise = SAMPLINGS.index(method.sampling), method.noise
    sampler.batch_size = method.batch_rows(plan.problem.rows)
    rules.max_steps = NEVER if stop.max_steps is None else min(stop.max_steps, NEVER)
    rules.max_epochs = NEVER if stop.max_epochs is None else min(stop.max_epochs, NEVER)
    rules.step_tol, rules.loss_tol = stop.step_tol or 0.0, stop.loss_tol or 0.0
    rules.grad_tol, rules.converged = stop.grad_tol or 0.0, converged


def new_lanes(width: int, steps: Integers, reason: Integers, loss: Vector, params: Matrix) -> Lanes:
    cell, running = np.zeros(width, np.int64), aligned(width).view(np.int64)
    return Lanes(cell=cell, running=running, steps=steps, reason=reason, loss=loss, params=params)


def assemble(plan: Plan, queue: Queue, lanes: Lanes, recorder: Recorder, memory_rows: int = 0) -> Loop:
    """`memory_rows` is for a sweep whose cells need more of `Step.memory` than the plan itself does.

    Copy whatever must outlive the loop, unless it is in `lanes` or `recorder`.
    """
    problem, method, curvature = plan.problem, plan.method, curvature_cost(plan.problem)
    converged = plan.stop.converged and curvature <= AFFORDABLE_CURVATURE
    layout = _Layout(
        optimizer=method.optimizer.layout(),
        schedule=type(method.schedule),
        rate_formula=vars(method.schedule).get("formula"),
        width=len(lanes.cell),
        memory_rows=max(memory_rows, method.optimizer.memory_rows(len(plan.start))),
        stochastic=method.variant != "batch",
        looks_around=converged or makes_trials(method),
        keeps_ends=lanes.params.size > 0,
        follows_holdout=bool(problem.held_rows and (plan.stop.patience or recorder.capacity)),
    )
    idle = problem.idle(layout) if curvature <= _SMALL_CURVATURE else []
    try:
        parts = idle.pop()
    except IndexError:
        parts = _new_parts(problem, method, layout)
    loop = Loop(**parts, queue=queue, lanes=lanes, recorder=recorder)
    _set_numbers(loop, plan, converged)
    weakref.finalize(loop, idle.append, parts)
    return loop
