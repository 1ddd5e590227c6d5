"""Holds the product's verdicts on homework to SymPy's derivatives, SciPy's solvers and a plain NumPy loop.

It shares no code with the judge. Each `*_faults` gives a sentence for each thing that it finds false.
"""

import re
from functools import cache

import numpy as np
import sympy
from scipy.integrate import LSODA
from scipy.optimize import least_squares, minimize

from descentlab.operations.explore.rates.scans import scan_rates
from tests.descents import patched, post, regression, sweep
from tests.operations.explore.asking import ask
from tests.outcome.held_landscape import HeldLandscape
from tests.outcome.homework import held_homework, held_method, homework, lab_curve, predicted, typed_method

FAR = 1e3
NUMBER = r"(-?[\d.,]+(?:e[-+]\d+)?)"
LOST = ("diverged", "left_domain")


@cache
def _plain_landscape(plain):
    return Landscape(plain)


def landscape(task):
    plain = _plain_landscape(task.plain)
    return HeldLandscape(plain, task.l1, task.constraint) if task.l1 or task.constraint else plain


class Landscape:
    def __init__(self, plain):
        symbols = sympy.symbols("u v" if re.search(r"\bv\b", plain) else "u,", real=True)
        names = {str(symbol): symbol for symbol in symbols}
        exact = sympy.sympify(plain, names)
        # With its kinks rounded off, so that the flow can slide along them.
        rounded = exact.replace(sympy.Abs, lambda inner: sympy.sqrt(inner**2 + 1e-12))
        rounded = rounded.replace(lambda e: e.is_Pow and e.exp == 0.5, lambda e: sympy.sqrt(e.base + 1e-14))
        self._f = sympy.lambdify([symbols], exact)
        self._slope = sympy.lambdify([symbols], [exact.diff(symbol) for symbol in symbols])
        self._flow = sympy.lambdify([symbols], [-rounded.diff(symbol) for symbol in symbols])
        self._hessian = sympy.lambdify([symbols], sympy.hessian(rounded, symbols))

    def f(self, u):
        value = self._f(u)
        return value if value == value else np.inf

    def slope(self, u):
        return np.array(self._slope(u), float)

    def least_curvature(self, u):
        return np.abs(np.linalg.eigvalsh(np.nan_to_num(self._hessian(np.asarray(u, float))))).min()

    def rises(self, u, radius):
        angles = np.linspace(0, 2 * np.pi, 73)
        ring = np.c_[np.cos(angles), np.sin(angles)].round(12) if len(u) == 2 else np.array([[1.0], [-1.0]])
        return np.array([self.f(u + radius * way) for way in ring]) - self.f(u)

    def bottom_near(self, u, radius):
        """The strict local minimum that a search from `u` finds, if it lies within `radius`."""
        simplex = u + np.vstack([np.zeros(len(u)), np.eye(len(u))]) * min(radius / 3, 1e-3)
        options = {
            "initial_simplex": simplex,
            "xatol": min(1e-9, radius / 100),
            "fatol": np.inf,
            "maxiter": 600,
        }
        found = minimize(self.f, u, method="Nelder-Mead", options=options).x
        is_near = np.abs(found - u).max() <= radius
        return found if is_near and self.rises(found, 0.01).min() > 0 else None

    def is_bottom(self, u, radius):
        return self.bottom_near(u, radius) is not None

    def minimum_downhill(self, u):
        """Where the gradient flow ends, if that is a minimum."""
        flow = LSODA(lambda _, w: np.nan_to_num(self._flow(w)), 0, u, 1e5, rtol=1e-5, atol=1e-9)
        for _ in range(500):
            if flow.status != "running" or not np.abs(flow.y).max() < FAR:
                break
            flow.step()
        return self.bottom_near(flow.y, 0.02) if np.abs(flow.y).max() < FAR else None

    def descends_safely(self, u, optimizer, rate, steps=1500):
        """Whether `gd`, `momentum` or `nesterov` stays in bounds."""
        keeps, velocity = 0.0 if optimizer == "gd" else 0.9, 0
        for _ in range(steps):
            gradient = self.slope(u)
            velocity = keeps * velocity + gradient
            u = u - rate * (gradient + keeps * velocity if optimizer == "nesterov" else velocity)
            if not (np.abs(u).max() < 1e6 and np.isfinite(self.f(u))):
                return False
        return True


def code_faults(task, answer):
    land, code, losses = landscape(task), answer.diagnosis.code, answer.trajectory.loss
    start, end = task.plain_start, task.to_plain(answer.final.params)
    journey = np.abs(end - start).max()
    close, optimizer = max(1e-3 * journey, 1e-6), answer.request.method.optimizer.name
    if code == "minimum" and not land.is_bottom(end, close):
        yield "no minimum is there"
    if code in ("saddle", "maximum"):
        rises = land.rises(end, 0.03)
        is_vague = "no minimum:" in answer.diagnosis.message  # On a boundary, it says only that.
        is_level = np.abs(land.slope(end)).max() < 30 * close or "abs" in task.plain
        if not (is_level and rises.min() < 0 and ((rises.max() > 0) == (code == "saddle") or is_vague)):
            yield f"no {code} is there"
    if code == "flat" and (np.abs(land.slope(end)).max() > 1e-3 or land.least_curvature(end) > 1e-2):
        yield "it isn't flat there"
    is_unfinished = code in ("still_descending", "oscillating", "stalled")
    if is_unfinished and journey > 0.01 and land.bottom_near(end, 1e-7 * journey) is not None:
        yield "it is at a minimum"
    if code == "oscillating" and (np.diff(losses) < 0).all():
        yield "the loss always fell"
    if code == "unbounded" and np.abs(end).max() < FAR and land.minimum_downhill(end) is not None:
        yield "a minimum lies downhill"
    on_tip = "sqrt((" in task.plain and "no finite derivative" in answer.diagnosis.message  # Of a cone.
    if code == "left_domain" and not (task.has_edge or on_tip):
        yield "the function is defined everywhere"
    if code == "diverged" and optimizer in ("gd", "momentum", "nesterov"):
        rate = answer.request.method.learning_rate / task.rate_unit(optimizer)
        if np.abs(end).max() < FAR and land.descends_safely(start, optimizer, rate):
            yield "it stays in bounds"


def said_in(pattern, message):
    found = re.search(pattern.replace("#", NUMBER), message)
    return found and [float(number.replace(",", "").rstrip(".")) for number in found.groups()]


def path_faults(answer):
    """Of what a message says that needs no knowledge of the loss."""
    message, path, method = answer.diagnosis.message, answer.trajectory, answer.request.method
    ends = path.loss[[0, -1]]
    for verb in ("rose", "went", "has gone"):
        if (said := said_in(f"loss {verb} from # to #", message)) and not np.allclose(
            np.nan_to_num(said), ends, 6e-3, 0
        ):
            yield f"the loss went from {ends[0]} to {ends[1]}"
    if "loss rose" in message and not ends[1] > ends[0]:
        yield "the loss didn't rise"
    ranged = said_in("since step # the loss has ranged from # to #", message)
    if said := ranged or said_in("since step # the loss has stayed at #", message):
        late = path.loss[path.step >= said[0]]
        low, high = np.array([said[1], said[-1]]) + 6e-4 * np.abs([said[1], said[-1]]) * [-1, 1]
        is_exact = np.allclose([said[1], said[-1]], [late.min(), late.max()], 6e-4, 0)
        is_thinned = len(path.step) <= answer.steps  # The verdict has then seen a few more points.
        if not (is_exact or (is_thinned and low <= late.min() and late.max() <= high)):
            yield f"the loss ranged from {late.min()} to {late.max()}"
    if "double back" in message and not (np.diff(np.sign(np.diff(path.params, axis=0)), axis=0) != 0).any():
        yield "no parameter ever turned round"
    if "too large" in message:
        rates = method.learning_rate * 0.5 ** np.arange(1, 21)
        body = answer.request.model_dump() | {"stop": {"max_steps": 1000}}
        if not any(
            post(patched(body, {"method": {"learning_rate": rate}})).final.loss < ends[0] for rate in rates
        ):
            yield "no smaller rate descends"
    rule = {
        "converged": "Converged",
        "max_steps": "step limit",
        "non_finite": "finite",
        "no_progress": "progress",
    }
    if rule[answer.stopped_by] not in message:
        yield "the stopping rule isn't named"


def statement_faults(task, answer):
    yield from path_faults(answer)
    message, method = answer.diagnosis.message, answer.request.method
    land, optimizer = landscape(task), method.optimizer.name
    if said := said_in("stability limit of #", message):
        if not method.learning_rate >= 0.995 * said[0]:
            yield "the rate is below the limit"
        rate, start = 0.9 * said[0] / task.rate_unit(optimizer), task.plain_start
        if not land.descends_safely(start, optimizer, rate) and land.minimum_downhill(start) is not None:
            yield "0.9 of the limit diverges"


def cure_faults(task, answer):
    """Also gives the cured run."""
    cure = answer.diagnosis.cure
    cured = post(patched(answer.request.model_dump(), cure.patch))
    faults = [] if said_in("at step #", cure.message) == [cured.steps] else [f"it ends at step {cured.steps}"]
    promised = (
        "minimum" if "a minimum" in cure.message else "flat" if "level ground" in cure.message else None
    )
    if promised not in (None, cured.diagnosis.code):
        faults.append(f"it ends as {cured.diagnosis.code}")
    if (said := said_in("loss of #", cure.message)) and not np.isclose(said[0], cured.final.loss, 6e-4, 0):
        faults.append(f"its loss is {cured.final.loss}")
    return faults, cured


def endpoint_faults(answer):
    body, code = answer.request.model_dump(), answer.diagnosis.code
    rate = body["method"]["learning_rate"]
    axis = {"vary": "learning_rate", "from": rate, "to": rate, "count": 1}
    if (
        swept := sweep(body | {"axes": [axis], "include": ["stopped_by"]}).stopped_by[0]
    ) != answer.stopped_by:
        yield f"a sweep says {swept}"
    if body["stop"]["converged"] and body["stop"]["max_steps"] <= 1000 and float(f"{rate:.3g}") == rate:
        outcome = ask(scan_rates, **body, low=rate, high=2 * rate, count=2)["outcome"][0]
        allowed = (
            [0]
            if answer.stopped_by == "converged"
            else [2]
            if code in LOST
            else [1, 2][: 1 + (code == "unbounded")]
        )
        if outcome not in allowed:
            yield f"a rate scan says {outcome}"


def examine(seed, held=False):
    """For one piece of homework: its answer, and the faults under each heading that applies to it."""
    task = (held_homework if held else homework)(seed)
    method, stop = (held_method if held else typed_method)(task, seed)
    land, problem, given = landscape(task), task.problem, task.start.tolist()
    if held:
        task = task._replace(plain_start=land.project(task.plain_start))
    with np.errstate(all="ignore"):
        if not np.isfinite(land.slope(task.plain_start)).all():
            return None, {}
        answer = post({"problem": problem, "start": given, "method": method, "stop": stop})
        faults = {
            "code": list(code_faults(task, answer)),
            "statement": list(statement_faults(task, answer)),
            "endpoint": list(endpoint_faults(answer)),
        }
        if answer.diagnosis.cure:
            broken, cured = cure_faults(task, answer)
            faults["statement"] += broken
            end = cured.diagnosis.code
            is_honest = end in ("minimum", "flat", "unbounded") and not list(code_faults(task, cured))
            faults["cure"] = [] if is_honest else [f"it ends as {end}"]
        is_default = "max_steps" not in stop and method["optimizer"] != "newton"
        is_default = is_default and (not held or land.can_be_reached_by(method["optimizer"]))
        if is_default and land.minimum_downhill(task.plain_start) is not None:
            end = task.to_plain(answer.final.params)
            reach = 0.01 * max(np.abs(end - task.plain_start).max(), 0.1)
            faults["default"] = [] if land.bottom_near(end, reach) is not None else ["it reached no minimum"]
    return answer, faults


def default_fit_excess(seed):
    """How far above the best loss a lab curve's default fit ends, as a share of it."""
    curve = lab_curve(seed)
    names, truth = list(curve.truth), np.array(list(curve.truth.values()))

    def errors(shares):
        return predicted(curve.model, curve.x, dict(zip(names, shares * truth, strict=True))) - curve.y

    best = np.mean(least_squares(errors, np.ones(len(names)), xtol=1e-14, ftol=1e-14, gtol=None).fun ** 2)
    problem = regression({"x": curve.x, "y": curve.y}, model={"name": "formula", "formula": curve.model})
    return post({"problem": problem}).final.loss / best - 1
