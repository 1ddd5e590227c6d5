"""Seeded classifiers, and what is false in their verdicts by NumPy's losses and SciPy's solvers.

It shares no code with the judge. Linear programs settle separability, and the least hinge loss.
"""

import numpy as np
from scipy.optimize import linprog, minimize
from scipy.special import log_softmax
from sklearn.preprocessing import PolynomialFeatures

from descentlab.runtime.lazy import cached_property
from tests.descents import post, regression
from tests.outcome.oracle import cure_faults, endpoint_faults, path_faults, said_in
from tests.problems.regression.fitting import derivative, network

UNFINISHED = ("still_descending", "oscillating", "stalled")


class UndecidedError(Exception):
    """The oracle's own solver gave up."""


def classifier(seed):
    """Clouds of points that overlap, lie apart, or some of each, in plain or awkward units."""
    draw = np.random.default_rng(seed)
    classes, rows, width = (
        draw.choice([2, 2, 3, 3, 4, 6]),
        draw.choice([12, 40, 120]),
        draw.choice([1, 2, 2, 3]),
    )
    y = (
        np.arange(rows) % classes
        if draw.random() < 0.5
        else np.r_[:classes, draw.integers(classes, size=rows)]
    )
    x = draw.choice([0.5, 1.5, 5]) * draw.normal(size=(classes, width))[y] + draw.normal(size=(len(y), width))
    x = (x * draw.choice([1, 1, 0.01, 30]) + draw.choice([0, 0, 50])).round(4)
    model = {"name": "logistic", "degree": int(draw.choice([1, 1, 1, 2]))}
    fields = {"loss": "hinge" if classes == 2 and draw.random() < 0.7 else "log_loss"}
    fields |= {"l2": float(draw.choice([0, 0, 0.003, 0.1])), "features": [f"x{at}" for at in range(width)]}
    if fields["loss"] == "log_loss" and draw.random() < 0.15:
        model = {"name": "network", "hidden": [3], "init": str(draw.choice(["uniform", "xavier", "zeros"]))}
    elif model["degree"] == 1 and draw.random() < 0.2:
        fields["scaling"] = "none"
    return regression(dict(zip(fields["features"], x.T, strict=True)) | {"y": y * 1.0}, model=model, **fields)


def typed_method(seed):
    draw = np.random.default_rng([seed, 1])
    optimizer = str(draw.choice(["gd"] * 3 + ["momentum", "adam", "newton", "lbfgs", "bfgs"]))
    method, stop = {"optimizer": optimizer}, {"converged": True}
    if draw.random() < 0.65:
        if optimizer in ("gd", "momentum", "adam"):
            method["learning_rate"] = float(draw.choice([0.01, 0.1, 1, 10]))
        stop = {"max_steps": int(draw.choice([5, 100, 1000])), "converged": bool(draw.random() < 0.5)}
    return method, stop


class Oracle:
    """For a problem as an answer echoes it."""

    def __init__(self, problem):
        x = np.column_stack([problem.data[name] for name in problem.features])
        self.y, self.l2, self.hinged = np.array(problem.data["y"], int), problem.l2, problem.loss == "hinge"
        self.x = x if problem.scaling == "none" else (x - x.mean(0)) / x.std(0)
        self.outputs = self.y.max() + 1 if self.y.max() > 1 else 1
        self.is_convex = problem.model.name == "logistic"
        if self.is_convex:
            self.terms = PolynomialFeatures(problem.model.degree).fit_transform(self.x)
            self.penalised = np.tile(np.arange(self.terms.shape[1]) > 0, self.outputs)
        else:
            self.penalised = (
                np.r_[[0] * 3, [1] * 3 * x.shape[1], [0] * self.outputs, [1] * 3 * self.outputs] > 0
            )

    def scores(self, w):
        """Rows × classes. Of two classes, the first has 0."""
        if self.is_convex:
            scores = self.terms @ w.reshape(self.outputs, -1).T
        else:
            scores = network(self.x, w, [3], "tanh", outputs=self.outputs).reshape(len(self.y), -1)
        return scores if self.outputs > 1 else np.c_[0 * scores, scores]

    def margins(self, w):
        scores = self.scores(w)
        own = self.y[:, None] == np.arange(scores.shape[1])
        return (scores[own][:, None] - scores)[~own]

    def loss(self, w):
        if self.hinged:
            errors = np.maximum(0, 1 - self.margins(w))
        else:
            errors = -log_softmax(self.scores(w), axis=1)[np.arange(len(self.y)), self.y]
        return errors.mean() + self.l2 * np.sum(w[self.penalised] ** 2)

    def gradient(self, w):
        errors = np.exp(log_softmax(self.scores(w), axis=1))
        errors[np.arange(len(self.y)), self.y] -= 1
        return (
            np.einsum("rk,rkp->p", errors, derivative(self.scores, w)) / len(self.y)
            + 2 * self.l2 * w * self.penalised
        )

    @cached_property
    def basis(self):
        """Of the parameters, such that the margins along its columns are orthonormal, whatever the units."""
        slopes = derivative(self.margins, np.zeros(len(self.penalised)))
        left, sizes, right = np.linalg.svd(slopes, full_matrices=False)
        used = sizes > 1e-11 * sizes[0]
        return right[used].T / sizes[used], left[:, used]

    @cached_property
    def separation(self):
        """The share of the margins that can be positive while none is negative."""
        slopes = self.basis[1]
        rows, size = slopes.shape
        bounds = [(None, None)] * size + [(0, 1)] * rows
        found = linprog(
            np.r_[np.zeros(size), -np.ones(rows)], np.c_[-slopes, np.eye(rows)], np.zeros(rows), bounds=bounds
        )
        if not found.success:
            raise UndecidedError(found.message)
        return round(-found.fun) / rows

    @property
    def has_minimum(self):
        return self.hinged or self.l2 > 0 or not self.separation

    def least_from(self, w):
        """The loss at which a solver ends from `w`."""
        basis = self.basis[0] * len(self.y) ** 0.5 if self.is_convex and not self.l2 else np.eye(len(w))
        if self.hinged:
            return min(self.loss(w), self.loss(basis @ self._least_hinged(basis)))
        slope = lambda move: self.gradient(w + basis @ move) @ basis  # noqa: E731
        start, options = np.zeros(basis.shape[1]), {"gtol": 1e-10}
        return minimize(lambda move: self.loss(w + basis @ move), start, jac=slope, options=options).fun

    def _least_hinged(self, basis):
        slopes = derivative(self.margins, np.zeros(len(basis))) @ basis
        rows, size = slopes.shape
        cost, sides = np.r_[np.zeros(size), np.ones(rows) / rows], np.c_[slopes, np.eye(rows)]
        bounds, weights = [(None, None)] * size + [(0, None)] * rows, np.r_[self.penalised, np.zeros(rows)]
        if not self.l2:
            return linprog(cost, -sides, -np.ones(rows), bounds=bounds).x[:size]
        return minimize(
            lambda v: (cost @ v + self.l2 * weights @ v**2, cost + 2 * self.l2 * weights * v),
            np.r_[np.zeros(size), np.ones(rows)],
            jac=True,
            method="SLSQP",
            bounds=bounds,
            constraints={"type": "ineq", "fun": lambda v: sides @ v - 1, "jac": lambda v: sides},
            options={"ftol": 1e-15, "maxiter": 300},
        ).x[:size]

    def curvatures(self, w):
        """Without the zeros of softmax's level directions."""
        rows = [(self.gradient(w + step) - self.gradient(w - step)) / 2e-6 for step in 1e-6 * np.eye(len(w))]
        values = np.linalg.eigvalsh(rows)
        level = (self.outputs > 1) * (1 if self.l2 else len(w) // self.outputs if self.is_convex else 4)
        return np.sort(values[np.argsort(np.abs(values))][level:])


def code_faults(answer):
    oracle, code, w = Oracle(answer.request.problem), answer.diagnosis.code, answer.final.params
    first, loss = answer.trajectory.loss[0], oracle.loss(w)
    if code == "unbounded":
        is_separated = not oracle.has_minimum if oracle.is_convex else oracle.margins(w).min() > 0
        if oracle.l2 or not is_separated:
            yield "it has a minimum"
    elif code == "minimum":
        if oracle.is_convex and not oracle.has_minimum:
            yield "the classes are separable"
        elif (excess := loss - oracle.least_from(w)) > min(0.01 * loss, 1e-3 * first) + 1e-9:
            yield f"it is {excess:.2g} above the minimum"
    elif code in UNFINISHED:
        has_moved = np.abs(w - answer.trajectory.params[0]).max() > 1e-6
        if (
            oracle.is_convex
            and oracle.has_minimum
            and has_moved
            and loss - oracle.least_from(w) < 1e-15 * loss
        ):
            yield "it is at a minimum" if oracle.hinged or np.abs(oracle.gradient(w)).max() < 1e-12 else ""
    elif code == "saddle":
        if oracle.is_convex or np.abs(oracle.gradient(w)).max() > 1e-3 or oracle.curvatures(w)[0] >= 0:
            yield "no saddle is there"
    elif code == "flat":
        if oracle.hinged or np.abs(oracle.gradient(w)).max() > 1e-5:
            yield "it isn't flat there"
    elif code != "diverged" or not (loss > first or answer.stopped_by == "non_finite"):
        yield "it didn't run away"


def statement_faults(answer):
    oracle, fit, w = Oracle(answer.request.problem), answer.fit, answer.final.params
    yield from path_faults(answer)
    if oracle.is_convex and fit.separable not in (None, oracle.separation == 1):
        yield f"a share of {oracle.separation} is separable"
    if oracle.is_convex and "has no minimum" in " ".join(fit.notes) and oracle.has_minimum:
        yield "a note denies the minimum"
    is_clear = np.abs(oracle.margins(w)).min() > 1e-12 * np.abs(oracle.scores(w)).max()
    if is_clear and fit.accuracy != np.mean(oracle.scores(w).argmax(axis=1) == oracle.y):
        yield "the accuracy is another"
    if (said := said_in(r"condition number #\)", answer.diagnosis.message)) and not oracle.hinged:
        least, *_, greatest = oracle.curvatures(w)
        if min(said[0], greatest / abs(least)) < 1e7 and not np.isclose(said[0], greatest / abs(least), 0.05):
            yield f"the condition number is {greatest / abs(least):.3g}"


def examine_classifier(seed):
    """As `examine` does for a function."""
    method, stop = typed_method(seed)
    with np.errstate(all="ignore"):
        answer = post({"problem": classifier(seed), "method": method, "stop": stop})
        oracle = Oracle(answer.request.problem)
        faults = {
            "code": list(filter(None, code_faults(answer))),
            "statement": list(statement_faults(answer)),
            "endpoint": list(endpoint_faults(answer)) if "max_steps" in stop else [],
        }
        if answer.diagnosis.cure:
            broken, cured = cure_faults(None, answer)
            faults["statement"] += broken
            if "a minimum" in answer.diagnosis.cure.message:
                faults["cure"] = list(filter(None, code_faults(cured)))
        # Curvature is no guide across kinks, and plain descent can't finish on unscaled features.
        is_suited = method["optimizer"] in ("gd", "momentum", "adam") or not oracle.hinged
        is_suited &= method["optimizer"] != "newton" and answer.request.problem.scaling != "none"
        if "max_steps" not in stop and is_suited and oracle.is_convex and oracle.has_minimum:
            excess = answer.final.loss - oracle.least_from(answer.final.params)
            faults["default"] = [f"it ends {excess:.2g} above"] * bool(
                excess > 0.01 * answer.final.loss + 1e-9
            )
    return answer, faults
