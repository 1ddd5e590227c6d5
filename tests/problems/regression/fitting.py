"""Problems and runs for the tests, and a plain NumPy version of every model and loss to hold them against."""

import numpy as np

from descentlab.operations.context import Context
from descentlab.operations.runs.models import RunRequest
from descentlab.operations.runs.runs import run
from descentlab.problems.regression.problem import build_regression
from descentlab.problems.regression.report import report
from descentlab.problems.regression.spec import RegressionSpec
from descentlab.runtime.watch import Watch
from descentlab.tables.storing.store import DatasetStore
from descentlab.tables.table import make_column, make_table

STORE = DatasetStore()


def category(name, labels):
    levels = sorted({label for label in labels if label is not None})
    codes = [None if label is None else levels.index(label) for label in labels]
    return make_column(name, "category", np.array(codes, float), levels)


def spec(columns, *made, **fields):
    """The target is y, and the features are all the other columns, unless `fields` say otherwise."""
    numbers = [make_column(name, "number", np.array(values, float)) for name, values in columns.items()]
    table = make_table([*numbers, *made])
    features = [name for name in table.columns if name != fields.get("target", "y")]
    return {"kind": "regression", "dataset": STORE.hold(table), "target": "y", "features": features} | fields


def build(problem, seed=0):
    return build_regression(RegressionSpec(**problem), seed, STORE, Watch())


def ask(operation, model, **request):
    return operation(model(**request), Context(STORE))


def descend(problem, **request):
    return ask(run, RunRequest, problem=problem, **request)


def exact_fit(problem):
    built = build(problem)
    return report(built, np.zeros(len(built.parameters)))


def coefficients(fit):
    return np.array([fit.intercept, *fit.coefficients.values()])


ACTIVATIONS = {
    "tanh": np.tanh,
    "relu": lambda z: np.where(z.real > 0, z, 0),
    "sigmoid": lambda z: 1 / (1 + np.exp(-z)),
    "softplus": lambda z: np.log(1 + np.exp(z)),
}


def network(x, w, hidden, activation, biased=True, outputs=1):
    for layer, units in enumerate([*hidden, outputs]):
        size = (x.shape[1] + biased) * units
        weights, w = w[:size].reshape(-1, units), w[size:]
        x = x @ weights[biased:] + (weights[0] if biased else 0)
        if layer < len(hidden):
            x = ACTIVATIONS[activation](x)
    return x[:, 0] if outputs == 1 else x


def loss_of(name, predicted, y, delta=1.0):
    """Holds for complex predictions too, so that a complex step gives exact gradients."""
    if predicted.ndim == 2:
        return np.mean(np.log(np.exp(predicted).sum(axis=1)) - predicted[np.arange(len(y)), y.astype(int)])
    if name == "hinge":
        shortfall = 1 - (2 * y - 1) * predicted
        return np.where(shortfall.real > 0, shortfall, 0).mean()
    error = predicted - y
    size = error * np.sign(error.real)
    if name == "log_loss":
        return np.mean(np.log(1 + np.exp(predicted)) - y * predicted)
    if name == "mae":
        return size.mean()
    if name == "huber":
        return np.where(size.real <= delta, error**2 / 2, delta * (size - delta / 2)).mean()
    return np.sum(error**2) * (0.5 if "half" in name else 1) / (len(y) if "mse" in name else 1)


def derivative(function, w):
    """By a complex step, so right to the last digits. Parameters are along the last axis."""
    return np.stack([np.imag(function(w + 1e-30j * unit)) / 1e-30 for unit in np.eye(len(w))], axis=-1)
