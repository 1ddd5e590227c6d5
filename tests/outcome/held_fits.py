"""Seeded fits under an L1 penalty or a constraint, marked by scikit-learn's and SciPy's solutions."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.linear_model import Lasso

from tests.descents import post, regression


def table(seed, rows, columns, classes=False):
    """Correlated features, of which every other one has no say."""
    draw = np.random.default_rng(seed)
    x = draw.normal(size=(rows, columns)) + draw.choice([0, 0.5, 1.5]) * draw.normal(size=(rows, 1))
    y = 0.4 + x @ (draw.normal(size=columns) * (np.arange(columns) % 2 == 0)) + draw.normal(size=rows)
    return x, (y > np.median(y)) * 1.0 if classes else y


def fit_of(x, y, **fields):
    data = {f"x{j}": column for j, column in enumerate(x.T)}
    return regression(data | {"y": y}, features=list(data), scaling="none", **fields)


def lasso(x, y, l1):
    """scikit-learn halves the mean squared error."""
    model = Lasso(alpha=l1 / 2, tol=1e-15, max_iter=10**6).fit(x, y)
    return np.append(model.intercept_, model.coef_)


def scipy_solution(x, y, classes=False, l1=0.0, constraint=None):
    """In the positive and the negative parts of w, whose sum is smooth where |w| isn't."""
    design, region = np.column_stack([np.ones(len(x)), x]), constraint or {"name": None}
    size = design.shape[1]
    join, penalty = np.hstack([np.eye(size), -np.eye(size)]), np.tile(l1 * (np.arange(size) > 0), 2)

    def loss(parts):
        z = design @ (join @ parts)
        value = np.mean(np.logaddexp(0, z) - y * z) if classes else np.mean((z - y) ** 2)
        slopes = expit(z) - y if classes else 2 * (z - y)
        return value + penalty @ parts, slopes @ design @ join / len(y) + penalty

    def condition(kind, value, slope):
        return {"type": kind, "fun": value, "jac": slope}

    radius = region.get("radius", region.get("total"))
    conditions = {
        "ball": condition(
            "ineq", lambda p: radius**2 - np.sum((join @ p) ** 2), lambda p: -2 * join @ p @ join
        ),
        "l1_ball": condition("ineq", lambda p: radius - p.sum(), lambda p: -np.ones(2 * size)),
        "simplex": condition("eq", lambda p: p.sum() - radius, lambda p: np.ones(2 * size)),
    }
    low = 0 if region["name"] == "simplex" else region.get("low", -np.inf)
    bounds = [(0, region.get("high", np.inf))] * size + [(0, -low)] * size
    parts = np.zeros(2 * size)
    for _ in range(3):  # Its estimate of the Hessian goes stale before the last digits.
        parts = minimize(
            loss,
            parts,
            jac=True,
            method="SLSQP",
            bounds=bounds,
            constraints=conditions.get(region["name"], ()),
            options={"ftol": 1e-16, "maxiter": 2000},
        ).x
    return join @ parts


def examine_fit(seed):
    """As `oracle.examine`."""
    draw = np.random.default_rng([seed, 4])
    classes = bool(draw.random() < 0.3)
    x, y = table(seed, int(draw.choice([60, 200])), int(draw.choice([2, 5, 12])), classes)
    radius = float(draw.choice([0.3, 1, 3]))
    regions = [None, None, None, {"name": "box", "low": draw.choice([0, -0.2]).item(), "high": radius}]
    regions += [{"name": name, "radius": radius} for name in ("ball", "l1_ball")]
    region = [*regions, {"name": "simplex", "total": radius}][draw.integers(7)]
    l1 = float(draw.choice([0.01, 0.05, 0.4])) * (not region or draw.random() < 0.25)
    suited = ["gd", "fista", "svrg", *["frank_wolfe"] * (not l1)]
    suited += ["coordinate_descent"] * (not region or region["name"] == "box")
    optimizer = str(draw.choice([*suited, *suited, "momentum", "adam", "lbfgs"]))
    stop = {"converged": True}
    if draw.random() < 0.6 or optimizer not in suited:
        stop = {"max_steps": int(draw.choice([10, 60, 400, 3000])), "converged": bool(draw.random() < 0.5)}
    problem = fit_of(x, y, l1=l1, constraint=region, model="logistic" if classes else "linear")
    answer = post({"problem": problem, "method": {"optimizer": optimizer}, "stop": stop})
    best = scipy_solution(x, y, classes, l1, region) if classes or region else lasso(x, y, l1)
    journey = np.abs(best - answer.trajectory.params[0]).max()
    off, code = np.abs(answer.final.params - best).max() / max(journey, 0.01), answer.diagnosis.code
    is_true = (
        off < 1e-3
        if code == "minimum"
        else (off > 1e-6 or journey < 0.01) and code not in ("diverged", "unbounded", "saddle")
    )
    faults = {"code": [] if is_true else [f"it is {off:.2g} of its journey from the minimum"]}
    if "max_steps" not in stop:
        faults["default"] = [] if off < 0.01 else ["it reached no minimum"]
    return answer, faults
