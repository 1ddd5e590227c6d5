"""An exercise's working for the key, in the order that a student writes it down."""

from collections.abc import Iterator

import numpy as np

from descentlab.homework.record import Exercise
from descentlab.operations.context import Context
from descentlab.operations.formulas.echo import echo_formula
from descentlab.operations.formulas.models import FormulaRequest
from descentlab.operations.steps.arithmetic import step
from descentlab.operations.steps.models import StepAnswer, StepRequest
from descentlab.operations.steps.typesetting import numbers, plain, whole

Chain = list[str]  # `<math>` elements that equal one another.
_DIGITS = 6  # Round answers then show in full.
_LINE_GRADIENT = r"\frac{2}{n} \sum r_i \, (1, x_i)"


def entry(value: float) -> str:
    """To the three decimals that a sheet asks for."""
    return f"{round(value, 3) + 0:g}".replace("-", "−")


def written(exercise: Exercise) -> str:
    prefix = "∂f/∂" * (exercise.quantity == "gradient")
    pairs = zip(exercise.names, exercise.expected, strict=False)
    return ", ".join(f"{prefix}{name} = {entry(value)}" for name, value in pairs)


def _residuals(data: dict[str, list[float]], worked: StepAnswer) -> Chain:
    rows = slice(None) if worked.batch is None else worked.batch.rows
    x, y, (b, m) = np.array(data["x"])[rows], np.array(data["y"])[rows], worked.point
    b_, m_, x_, y_ = (numbers(each, _DIGITS, operand=True) for each in (b, m, x, y))
    filled = f"{b_}<mo>+</mo>{m_}<mo>⋅</mo>{x_}<mo>−</mo>{y_}"
    value = numbers((b + m * x - y).round(9), _DIGITS)
    return list(map(whole, (plain("r"), plain("b + m x - y"), filled, value)))


def _trials(request: StepRequest, worked: StepAnswer, context: Context) -> Iterator[Chain]:
    problem, alpha = context.problem(request), 1.0
    yield [whole(plain("f(w)")), whole(numbers(problem.at(worked.point)[0], _DIGITS))]
    while worked.line_search and alpha >= worked.line_search:
        trial = worked.point - alpha * worked.gradient
        at = f"<mi>f</mi>{numbers(trial, _DIGITS)}"
        share = "g" if alpha == 1 else f"g/{1 / alpha:g}"
        yield list(map(whole, (plain(f"f(w - {share})"), at, numbers(problem.at(trial)[0], _DIGITS))))
        alpha /= 2


def _one_step(exercise: Exercise, number: int, context: Context) -> Iterator[Chain]:
    request = StepRequest(**exercise.request, step=number, digits=_DIGITS)
    worked, data = step(request, context), exercise.request["problem"].get("data")
    arrival, gradient, *others = (
        [side for side in (line.symbol, line.equation, line.numbers, line.value) if side]
        for line in worked.lines
    )
    if data:
        yield _residuals(data, worked)
        gradient.insert(-1, whole(plain(_LINE_GRADIENT)))
    yield gradient
    if exercise.quantity == "point":
        if worked.line_search:
            yield from _trials(request, worked, context)
        if request.method.optimizer.second_order:
            curvature = numbers(context.problem(request).hessian(worked.point), _DIGITS)
            yield list(map(whole, (plain("H"), plain("f''(x)"), curvature)))
        yield from (*others, arrival)


def working(exercise: Exercise, context: Context) -> list[list[Chain]]:
    """The derivatives, if it has a formula, and then each step."""
    steps = [list(_one_step(exercise, number, context)) for number in range(exercise.step + 1)]
    formula = exercise.request["problem"].get("formula")
    if not formula:
        return steps
    return [
        [[each] for each in echo_formula(FormulaRequest(formula=formula), context).gradient_mathml],
        *steps,
    ]
