"""The lines that spell out one update, from the optimizer's own equation."""

from typing import Any, NamedTuple

import numpy as np

from descentlab.compiled.arrays import Integers, Vector
from descentlab.engine.descent import Descent
from descentlab.formula.rules.working import Working
from descentlab.messages import say
from descentlab.methods.optimizer import Equation
from descentlab.operations.steps.models import Line, Update
from descentlab.operations.steps.typesetting import MOST_ENTRIES, filled, names_in, numbers, plain, whole
from descentlab.outcome.point import length
from descentlab.problems.proximal.operator import SIMPLEX

_SETTING_DIGITS = 12  # A β of 0.99999 must not read as 1.
_LATEX = {
    "g": "g",
    "rate": r"\eta",
    "f": "f",
    "t": "t",
    "H": "H",
    "JJ": r"H_\text{GN}",
    "alpha": r"\alpha",
    "clip": "c",
    "xi": r"\xi",
    "moved": "z",
    "cut": r"\tau",
    "l1": r"\text{l1}",
}


class Before(NamedTuple):
    """What a typed rule may have used, and the run no longer holds once the update is made."""

    rows: Integers | None
    loss: float


class _Spelt(NamedTuple):
    equation: Equation
    symbols: dict[str, str] = {}  # The LaTeX and the values of the slots that a rule's text adds.
    values: dict[str, Any] = {}


def _spelt(descent: Descent, update: Update, before: Before) -> _Spelt:
    """The optimizer's lines, as they applied to this update."""
    problem, optimizer = descent.plan.problem, descent.plan.method.optimizer
    if not (rule := optimizer.read()):
        return _Spelt(optimizer.equation_at(descent.scalars()))

    def gradient_at(w: Vector) -> Vector:
        exact = problem.at(w)[1] if before.rows is None else problem.batch_gradient(w, before.rows)
        return exact if update.noise is None else exact + update.noise

    given = {name: update.state_before[name] for name in rule.memory} | optimizer.constant_values()
    given |= {"w": update.point, "g": _values(descent, update)["g"], "f": before.loss}
    given |= {"eta": update.learning_rate, "t": update.step + 1}
    lines, results = zip(*Working(rule, given, gradient_at).lines(), strict=True)
    slots = optimizer.slots([*_LATEX, "exact"])
    *equation, end = slots.equation(lines)
    values = {slots.before[name]: value for name, value in given.items()}
    values |= {slot: results[at] for slot, _, at in equation}
    return _Spelt([line[:2] for line in (*equation, end)], slots.symbols, values)


def _symbols(descent: Descent, step: int, added: dict[str, str]) -> dict[str, str]:
    optimizer = descent.plan.method.optimizer
    declared = optimizer.state | optimizer.scalars
    kept = {slot: declared.get(slot, symbol) for slot, symbol in added.items()} or declared
    latex = _LATEX | optimizer.symbols() | kept
    symbols = {name: plain(symbol) for name, symbol in latex.items() if symbol}
    old = f"<mtext>{say('step.old')}</mtext>"
    for name in kept:
        index = f"<mrow><mtext>,</mtext>{old}</mrow>" if "<msub>" in symbols[name] else old
        symbols[f"{name}_old"] = f"<msub>{symbols[name]}{index}</msub>"
    for name, number in (("w", step), ("next", step + 1)):
        symbols[name] = f"<msup><mi>w</mi><mtext>({number})</mtext></msup>"
    gradient = plain(r"\nabla f_B" if descent.stochastic else r"\nabla f")
    bracket = '<mo stretchy="false">{}</mo>'.format
    symbols["exact"] = (
        f"<mrow>{gradient}{bracket('(')}{symbols['y' if optimizer.looks_ahead else 'w']}{bracket(')')}</mrow>"
    )
    return symbols


def _shrinking(descent: Descent, update: Update) -> dict[str, Any]:
    """The L1 penalty that the proximal step met, and how far it shrank each parameter. Empty for none."""
    plan, step = descent.plan, descent.loop.step
    terms, rows = plan.problem.terms, plan.problem.rows
    if not (terms and terms.has_l1 and plan.method.optimizer.proximal):
        return {}
    l1 = terms.l1 * (np.arange(len(terms.l1)) == step.coordinate if step.coordinate >= 0 else 1)
    if plan.problem.summed:
        batch = plan.method.batch_rows(rows)
        l1 = l1 * min(batch, rows - update.step % plan.steps_per_epoch * batch) / rows
    l1 = l1 if np.ptp(l1) else l1[0]
    return {"l1": l1, "cut": step.alpha * update.learning_rate * l1}


def _proximal_lines(descent: Descent, update: Update, point: str) -> Equation:
    """The new point, as the proximal step makes it from the `point` that the move leads to."""
    terms, shrunk, lines = descent.plan.problem.terms, "$moved", [("moved", point)]
    if not terms or update.moved_point is None:
        return [("next", point)]
    if _shrinking(descent, update):
        soft = r"\text{shrink}\left($moved, $cut\right)"
        shrunk = "$moved - $cut" if terms.shape == SIMPLEX else soft
        rate = "$rate" if update.line_search is None else rf"{descent.loop.step.alpha:g} \cdot $rate"
        lines.append(("cut", rf"{rate} \cdot $l1"))
    return [("next", rf"\text{{proj}}_C\left({shrunk}\right)" if terms.constraint else shrunk), *lines]


def _values(descent: Descent, update: Update) -> dict[str, Any]:
    optimizer = descent.plan.method.optimizer
    values = {name: getattr(optimizer, name) for name in optimizer.symbols()}
    values |= update.state_after | {f"{name}_old": value for name, value in update.state_before.items()}
    values |= {
        "w": update.point,
        "next": update.next_point,
        "g": update.gradient,
        "rate": update.learning_rate,
        "t": update.step + 1,
        "alpha": update.line_search,
    }
    if update.noise is not None:
        values |= {"exact": update.gradient - update.noise, "xi": update.noise}
    if update.clipping is not None:
        values = {"exact": update.gradient} | values | {"clip": descent.plan.method.clip}
        values["g"] = update.clipping * update.gradient
    if update.moved_point is not None:
        values |= {"moved": update.moved_point, **_shrinking(descent, update)}
    if descent.loop.step.turned_downhill:
        move = update.update if update.moved_point is None else update.moved_point - update.point
        values["alpha"] = np.divide(length(move), length(update.gradient))
    return values


def _curvature(descent: Descent, update: Update, name: str) -> Any:
    problem = descent.plan.problem
    if name == "H":
        return problem.hessian(update.point)
    factor = problem.factor(update.point)[:, :-1]
    return 2 * factor.T @ factor


def _equation(descent: Descent, update: Update, own: Equation) -> Equation:
    *lines, (ending, move) = own
    is_point = ending == "next" and update.line_search is None
    if ending == "next" and not is_point:
        move = f"{move} - $w"
    if descent.loop.step.turned_downhill:
        move = r"-$alpha \cdot $g"
    elif update.line_search is not None:
        move = rf"$alpha \cdot \left({move}\right)"
    gradient = "$exact" if update.noise is None else "$exact + $xi"
    if update.clipping is not None:
        factor = rf"\min\left(1, \frac{{$clip}}{{\left\| {gradient} \right\|}}\right)"
        gradient = rf"{factor} \cdot " + (gradient if update.noise is None else rf"\left({gradient}\right)")
    point = move if is_point else f"$w {move}" if move.startswith("-") else f"$w + {move}"
    return [*_proximal_lines(descent, update, point), ("g", gradient), *lines]


def lines_of(descent: Descent, update: Update, before: Before, digits: int) -> list[Line]:
    """For the update that `descent` has just made."""
    optimizer, spelt = descent.plan.method.optimizer, _spelt(descent, update, before)
    equation = _equation(descent, update, spelt.equation)
    symbols, values = _symbols(descent, update.step, spelt.symbols), _values(descent, update) | spelt.values
    exact = {"t", *optimizer.symbols(), *optimizer.constant_values()}
    named = {name for _, latex in equation for name in names_in(latex)}
    if len(update.point) <= MOST_ENTRIES:
        values |= {name: _curvature(descent, update, name) for name in named & {"H", "JJ"}}

    def number(name: str, raised: bool) -> str:
        if name not in values:
            return symbols[name]
        return numbers(values[name], _SETTING_DIGITS if name in exact else digits, True, raised)

    def line(name: str, latex: str | None) -> Line:
        # A lone name's number would only repeat the value.
        worked = latex and not latex.removeprefix("$").isidentifier()
        return Line(
            name=name,
            symbol=whole(symbols[name]),
            equation=latex and whole(filled(latex, lambda inner, _: symbols[inner])),
            numbers=whole(filled(latex, number)) if latex and worked else None,
            value=whole(numbers(values[name], digits)),
        )

    with np.errstate(all="ignore"):
        searched = [line("alpha", None)] if "alpha" in named else []
        return [*(line(name, latex) for name, latex in equation), *searched]
