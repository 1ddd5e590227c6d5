"""A descent with nothing left to choose, and what it will cost."""

from dataclasses import dataclass

from descentlab.compiled.arrays import Vector
from descentlab.engine.stopping import Stop
from descentlab.methods.method import Method
from descentlab.problems.objective import FACTOR, HESSIAN
from descentlab.problems.problem import Problem

# Nanoseconds. Curvature that costs more than this is left out of stopping rules and verdicts.
AFFORDABLE_CURVATURE = 6e8
# Rough nanoseconds. They set budgets and slices of time, so only their order of size matters.
_LOOP_COST = 15  # Of one turn of the loop, apart from its gradient and its rule.
_NOISE_COST = 30  # Of one normal random number, where a rule takes about 1 for each parameter.
_PROXIMAL_COST = 15  # For each parameter, of the proximal step and the projected gradient.
_SETUP_COST = 100  # Of a search or a solve, however small.
_SOLVE_COST = 0.4  # For each of the n³ products of a solve.
_EXACT_TRIALS, _OTHER_TRIALS = 8, 2  # Gradients that a search usually adds to an update.


def makes_trials(method: Method) -> bool:
    """Whether its update depends on all the parameters together, so that it needs a lane to itself."""
    return method.optimizer.second_order or method.line_search != "none"


def curvature_form(problem: Problem) -> int:
    return FACTOR if problem.quadratic and problem.least_squares else HESSIAN


def curvature_cost(problem: Problem) -> float:
    """Nanoseconds to evaluate a Hessian and solve with it."""
    return problem.hessian_cost + _SETUP_COST + _SOLVE_COST * len(problem.parameters) ** 3


def step_cost(problem: Problem, method: Method) -> float:
    """Rough nanoseconds for one update of one run."""
    size = len(problem.parameters)
    gradient = problem.gradient_cost
    if method.variant != "batch":
        gradient = problem.row_cost * method.batch_rows(problem.rows)
    per_parameter = (
        (_NOISE_COST if method.noise else 0) + method.optimizer.work() + method.optimizer.memory_rows(size)
    )
    gradients = 1 + method.optimizer.looks_ahead + method.optimizer.more_gradients()
    cost = _LOOP_COST + gradient * gradients + size * per_parameter
    if problem.terms:
        cost += _PROXIMAL_COST * (size + 2)
    if makes_trials(method):
        cost += _SETUP_COST + gradient * (_EXACT_TRIALS if method.line_search == "exact" else _OTHER_TRIALS)
    return cost + curvature_cost(problem) if method.optimizer.uses_curvature else cost


def pass_work(problem: Problem, method: Method) -> int:
    """How many updates a pass over all the rows costs."""
    return int(problem.gradient_cost / step_cost(problem, method))


@dataclass(frozen=True)
class Plan:
    problem: Problem
    method: Method  # With its line search and its schedule filled in. `rate` stands for its learning rate.
    rate: float
    start: Vector
    stop: Stop  # With `max_steps` or `max_epochs`.
    seed: int = 0

    @property
    def steps_per_epoch(self) -> int:
        return self.method.steps_per_epoch(self.problem.rows)

    @property
    def most_steps(self) -> int:
        return most_steps(self.stop, self.steps_per_epoch)


def most_steps(stop: Stop, steps_per_epoch: int) -> int:
    by_epochs = None if stop.max_epochs is None else stop.max_epochs * steps_per_epoch
    return min(steps for steps in (stop.max_steps, by_epochs) if steps is not None)
