"""Lays a plan out in the arrays that the loop works on."""

import numpy as np

from descentlab.compiled.memory import aligned
from descentlab.engine.convergence import CONVERGED_ERROR, surroundings_of
from descentlab.engine.plan import AFFORDABLE_CURVATURE, Plan, curvature_cost, curvature_form, step_cost
from descentlab.engine.state import WARMUP, Cells, Recorder, Run
from descentlab.methods.declared import setting_choices, settings_of
from descentlab.methods.line_search import line_search
from descentlab.methods.method import Method
from descentlab.methods.newton_system import new_newton_system
from descentlab.methods.sampling import SAMPLINGS
from descentlab.methods.schedules import Settings
from descentlab.methods.step import Step

NEVER = 2**62
# A search can't be interrupted, so on much data it may only halve a step so often.
_FEWEST_TRIALS, _SEARCH_NANOSECONDS = 60, 3e9


def makes_trials(method: Method) -> bool:
    return method.optimizer.second_order or method.line_search != "none"


def setting_names(method: Method) -> list[str]:
    """The field of a `method` that each place of `Run.settings` holds."""
    return [
        "noise",
        "batch_size",
        *(f"schedule.{name}" for name in setting_choices(type(method.schedule))),
        *(f"optimizer.{name}" for name in setting_choices(type(method.optimizer))),
    ]


def new_recorder(size: int, capacity: int, spare: int = 0) -> Recorder:
    points = capacity + spare
    loss, grad_norm, rate = np.empty((3, points))
    return Recorder(
        step=np.empty(points, np.int64),
        params=np.empty((points, size)),
        loss=loss,
        grad_norm=grad_norm,
        rate=rate,
        capacity=capacity,
        head=max(1, capacity // 4),
        next_step=0 if capacity else -1,
    )


def assemble(plan: Plan, cells: Cells, recorder: Recorder, noisy: bool = False, memory_rows: int = 0) -> Run:
    """A sweep whose cells need more than the plan itself says so with `noisy` and `memory_rows`."""
    problem, method, stop = plan.problem, plan.method, plan.stop
    optimizer, schedule = method.optimizer, method.schedule
    size, lanes = len(problem.parameters), cells.blocks.shape[1]
    probe = problem.probe(lanes) if method.variant == "batch" else problem.batch_probe()
    w, gradient = probe.w.reshape(-1), probe.gradient.reshape(-1)
    trials = makes_trials(method)
    copies_gradient = trials or noisy or method.noise > 0

    schedule_settings = settings_of(schedule)
    settings = np.array(
        [method.noise, method.batch_rows(problem.rows), *schedule_settings, *settings_of(optimizer)], float
    )
    optimizer_first = 2 + len(schedule_settings)
    flat = aligned(6 + len(optimizer.state), size * lanes)
    real = aligned(9, lanes)
    whole = real[5:].view(np.int64)
    search, flatness = line_search(method.line_search or "none", optimizer.wolfe_flatness)
    tests_convergence = stop.converged and curvature_cost(problem) <= AFFORDABLE_CURVATURE
    step = Step(
        w=flat[3] if trials else w,
        gradient=flat[1] if copies_gradient else gradient,
        rate=flat[2],
        # Were it just after `rate`, a short rule's test for overlap would pick its scalar loop.
        update=flat[0],
        settings=settings[optimizer_first:],
        state=flat[6:],
        scalars=np.zeros(len(optimizer.scalars)),
        memory=np.empty((max(memory_rows, optimizer.memory_rows(size)), size)),
        probe=probe,
        system=new_newton_system(size),
        curvature_form=curvature_form(problem),
        most_trials=max(_FEWEST_TRIALS, int(_SEARCH_NANOSECONDS / problem.gradient_cost)),
    )
    return Run(
        probe=probe,
        step=step,
        cells=cells,
        recorder=recorder,
        around=surroundings_of(problem, problem.probe() if tests_convergence else probe),
        settings=settings,
        rule=optimizer.rule.address,
        schedule=schedule.rate.address if schedule.rate else 0,
        schedule_settings=Settings(own=settings[WARMUP + 1 : optimizer_first]),
        line_search=search,
        flatness=flatness,
        stochastic=int(method.variant != "batch"),
        sampling=SAMPLINGS.index(method.sampling),
        makes_trials=int(trials),
        copies_gradient=int(copies_gradient),
        pass_updates=int(problem.gradient_cost / step_cost(problem, method)),
        max_steps=NEVER if stop.max_steps is None else min(stop.max_steps, NEVER),
        max_epochs=NEVER if stop.max_epochs is None else min(stop.max_epochs, NEVER),
        step_tol=stop.step_tol or 0.0,
        loss_tol=stop.loss_tol or 0.0,
        grad_tol=stop.grad_tol or 0.0,
        digits=CONVERGED_ERROR if tests_convergence else 0.0,
        w=w,
        gradient=gradient,
        previous=flat[3],
        start=flat[4].reshape(size, lanes),
        anchor=flat[5].reshape(size, lanes),
        cell=whole[0],
        seed=whole[1],
        alive=whole[2],
        alarm=whole[3],
        first_rate=real[0],
        anchor_loss=real[1],
        gate=real[2],
        convergence_gate=real[3],
        squares=real[4],
    )
