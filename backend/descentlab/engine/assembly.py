"""Lays a plan out in the arrays that the loop works on."""

import numpy as np

from descentlab.compiled.arrays import Integers, Matrix, Vector
from descentlab.compiled.memory import aligned
from descentlab.engine.convergence import surroundings_of
from descentlab.engine.plan import AFFORDABLE_CURVATURE, Plan, curvature_cost, curvature_form, makes_trials
from descentlab.engine.state import (
    NEVER,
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
from descentlab.methods.declared import settings_of
from descentlab.methods.line_search import line_search
from descentlab.methods.method import Method
from descentlab.methods.newton_system import new_newton_system
from descentlab.methods.sampling import SAMPLINGS
from descentlab.methods.schedules import Schedule
from descentlab.methods.step import Step
from descentlab.problems.objective import Probe

# A search can't be interrupted, so on much data it may only halve a step so often. Sixty halvings pass
# through all the digits of a float.
_FEWEST_TRIALS, _SEARCH_NANOSECONDS = 60, 3e9


def _rule(method: Method, length: int) -> Rule:
    optimizer = method.optimizer
    settings, state = settings_of(optimizer), aligned(len(optimizer.state), length)
    scalars = dict.fromkeys(optimizer.scalars, 0.0)
    own = optimizer.own(**settings, **scalars, **dict(zip(optimizer.state, state, strict=True)))
    numbers = own.numbers(len(settings) + len(scalars))
    search, wolfe_c2 = line_search(method.line_search or "none", optimizer.wolfe_c2)
    return Rule(
        function=optimizer.rule.address,
        own=own.address,
        settings=numbers[: len(settings)],  # These views also keep the memory of `own` alive.
        scalars=numbers[len(settings) :],
        state=state,
        line_search=search,
        wolfe_c2=wolfe_c2,
    )


def _rates(schedule: Schedule, width: int) -> Rates:
    settings = settings_of(schedule)
    own = schedule.own(**settings) if schedule.rate else None
    return Rates(
        first=np.zeros(width),
        schedule=schedule.rate.address if schedule.rate else 0,
        own=own.address if own else 0,
        settings=own.numbers(len(settings)) if own else np.zeros(0),
        per_epoch=int(schedule.per == "epoch"),
        warmup=float(schedule.warmup),
    )


def _stopping(plan: Plan, width: int, converged: bool, spare: Probe) -> Stopping:
    stop = plan.stop
    start, tested_w, moved = aligned(3, len(plan.start), width)
    return Stopping(
        max_steps=NEVER if stop.max_steps is None else min(stop.max_steps, NEVER),
        max_epochs=NEVER if stop.max_epochs is None else min(stop.max_epochs, NEVER),
        step_tol=stop.step_tol or 0.0,
        loss_tol=stop.loss_tol or 0.0,
        grad_tol=stop.grad_tol or 0.0,
        converged=int(converged),
        around=surroundings_of(plan.problem, spare),
        start=start,
        tested_w=tested_w,
        tested_loss=aligned(width),
        moved=moved,
        convergence_norm=np.zeros(width),
    )


def new_lanes(width: int, steps: Integers, reason: Integers, loss: Vector, params: Matrix) -> Lanes:
    cell, running = np.zeros(width, np.int64), aligned(width).view(np.int64)
    return Lanes(cell=cell, running=running, steps=steps, reason=reason, loss=loss, params=params)


def assemble(plan: Plan, queue: Queue, lanes: Lanes, recorder: Recorder, memory_rows: int = 0) -> Loop:
    """`memory_rows` is for a sweep whose cells need more of `Step.memory` than the plan itself does."""
    problem, method = plan.problem, plan.method
    size, width = len(problem.parameters), len(lanes.cell)
    stochastic = method.variant != "batch"
    probe = problem.batch_probe() if stochastic else problem.probe(width)
    converged = plan.stop.converged and curvature_cost(problem) <= AFFORDABLE_CURVATURE
    # Trials and the test of convergence evaluate other points than w. A run with neither never uses this.
    spare = problem.probe() if converged or makes_trials(method) else probe
    # With `update` just after `rate`, the compiler's test for overlap would give short vectors a scalar loop.
    update, added_noise, rate, previous = aligned(4, size * width)
    return Loop(
        probe=probe,
        step=Step(
            w=probe.w.reshape(-1, copy=False),
            gradient=probe.gradient.reshape(-1, copy=False),
            rate=rate,
            update=update,
            memory=np.empty((max(memory_rows, method.optimizer.memory_rows(size)), size)),
            probe=probe,
            trial=spare,
            system=new_newton_system(size),
            curvature_form=curvature_form(problem),
            most_trials=max(_FEWEST_TRIALS, int(_SEARCH_NANOSECONDS / problem.gradient_cost)),
        ),
        previous=previous if lanes.params.size else np.zeros(0),
        rule=_rule(method, size * width),
        rates=_rates(method.schedule, width),
        sampler=Sampler(
            seed=np.zeros(width, np.int64),
            stochastic=int(stochastic),
            sampling=SAMPLINGS.index(method.sampling),
            batch_size=method.batch_rows(problem.rows),
            noise=method.noise,
            added=added_noise,
        ),
        stopping=_stopping(plan, width, converged, spare),
        screen=Screen(
            threshold=aligned(width), squares=aligned(width), flagged=aligned(width).view(np.int64)
        ),
        queue=queue,
        lanes=lanes,
        recorder=recorder,
    )
