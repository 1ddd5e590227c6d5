"""Every model and loss against the same mathematics in NumPy."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.preprocessing import PolynomialFeatures

from tests.problems.regression.fitting import build, derivative, loss_of, network, spec

NUMERIC = ["mse", "half_mse", "sse", "half_sse", "mae", "huber"]
FORMULA = "a exp(b x0) + sin(c x1) / (1 + a^2) + d"
L2, DELTA = 0.3, 0.7


def _linear(x, w):
    return w[0] + x @ w[1:]


def _cubic(x, w):
    return _linear(np.column_stack([column**power for column in x.T for power in (1, 2, 3)]), w)


def _products(x, w):
    return PolynomialFeatures(3).fit_transform(x) @ w


def _softmax(classes, width, intercept=True):
    def scores(x, w):
        return (np.c_[np.ones(len(x)), x] if intercept else x) @ w.reshape(classes, -1).T

    return "logistic", scores, "log_loss", width, intercept, classes


def _formula(x, w):
    return w[0] * np.exp(w[1] * x[:, 0]) + np.sin(w[2] * x[:, 1]) / (1 + w[0] ** 2) + w[3]


def _network(hidden, activation, loss, biased=True, classes=2):
    model = {"name": "network", "hidden": hidden, "activation": activation}
    outputs = classes if classes > 2 else 1
    return model, lambda x, w: network(x, w, hidden, activation, biased, outputs), loss, 3, biased, classes


CASES = [
    *(("linear", _linear, loss, 3, True) for loss in NUMERIC),
    ("linear", _linear, "huber", 37, True),
    ("linear", lambda x, w: x @ w, "mse", 8, False),
    ({"name": "polynomial", "degree": 3}, _cubic, "half_mse", 2, True),
    ("logistic", _linear, "log_loss", 1, True),
    ("logistic", _linear, "log_loss", 20, True),
    *(({"name": "formula", "formula": FORMULA}, _formula, loss, 2, True) for loss in ("sse", "mse", "huber")),
    _network([19], "tanh", "mse"),
    _network([5, 3], "sigmoid", "log_loss"),
    _network([4, 1, 6], "softplus", "half_sse"),
    _network([2, 17], "relu", "huber"),
    _network([3, 4], "tanh", "mae", biased=False),
    ("logistic", _linear, "hinge", 5, True),
    _network([6], "tanh", "hinge"),
    ({"name": "logistic", "degree": 3}, _products, "log_loss", 2, True),
    ({"name": "polynomial", "degree": 3, "interactions": True}, _products, "mse", 3, True),
    _softmax(3, 2),
    _softmax(7, 19),
    _softmax(4, 1, intercept=False),
    _network([5], "tanh", "log_loss", classes=3),
    _network([9, 2], "softplus", "log_loss", biased=False, classes=6),
]


class Case:
    def __init__(self, model, predict, loss, width, intercept, classes=2, *, rows):
        random = np.random.default_rng(rows)
        self.x = random.normal(size=(rows, width))
        self.y = random.normal(size=rows) if loss in NUMERIC else np.arange(rows) % float(classes)
        columns = {f"x{i}": column for i, column in enumerate(self.x.T)} | {"y": self.y}
        settings = {"loss": loss, "l2": L2, "delta": DELTA, "intercept": intercept, "scaling": "none"}
        self.problem = build(spec(columns, model=model, **settings))
        self.predict, self.name = predict, loss
        self.w = random.normal(size=len(self.problem.parameters)) / 2
        biases = ("intercept", "b1_", "b2_", "b3_", "b4_")
        self.penalised = np.array([not name.startswith(biases) for name in self.problem.parameters])

    def loss(self, w, rows=slice(None)):
        y = self.y[rows]
        share = len(y) / len(self.y) if "sse" in self.name else 1
        penalty = share * L2 * np.sum(w[self.penalised] ** 2)
        return loss_of(self.name, self.predict(self.x[rows], w), y, DELTA) + penalty


@pytest.fixture(
    params=[(case, rows) for case in CASES for rows in (7, 257)], ids=lambda p: f"{p[0][2:]}{p[1]}"
)
def case(request):
    return Case(*request.param[0], rows=request.param[1])


def test_loss_and_gradient(case):
    (loss,), (gradient,) = case.problem.gradients(case.w)
    assert loss == case.problem.losses(case.w)[0] == pytest.approx(case.loss(case.w), rel=1e-13)
    assert_allclose(gradient, derivative(case.loss, case.w), rtol=1e-11, atol=1e-13 * loss)


@pytest.mark.parametrize("size", [1, 5, 200])
def test_batch_gradient(case, size):
    rows = np.random.default_rng(size).integers(len(case.y), size=min(size, len(case.y)))
    expected = derivative(lambda w: case.loss(w, rows), case.w)
    assert_allclose(case.problem.batch_gradient(case.w, rows), expected, rtol=1e-11, atol=1e-12)


def test_hessian(case):
    steps = 1e-6 * np.eye(len(case.w))
    expected = (case.problem.gradients(case.w + steps)[1] - case.problem.gradients(case.w - steps)[1]) / 2e-6
    hessian = case.problem.hessian(case.w)
    assert_allclose(hessian, expected, atol=1e-7 * np.abs(expected).max())
    assert np.array_equal(hessian, hessian.T)


def test_factor_is_the_gauss_newton_model(case):
    assert case.problem.least_squares == (case.name in NUMERIC[:4])
    if case.problem.least_squares:
        factor = case.problem.factor(case.w)
        jacobian = derivative(lambda w: case.predict(case.x, w), case.w)
        for step in np.random.default_rng(0).normal(size=(3, len(case.w))):
            expected = loss_of(case.name, case.predict(case.x, case.w) + jacobian @ step, case.y)
            expected += L2 * np.sum((case.w + step)[case.penalised] ** 2)
            assert np.sum((factor @ [*step, 1]) ** 2) == pytest.approx(expected, rel=1e-12)
        assert not np.tril(factor, -1).any()


def test_row_curvature_is_that_of_the_steepest_row(case):
    jacobian = derivative(lambda w: case.predict(case.x, w), case.w)
    bend = {"mae": 0, "hinge": 0, "huber": 1, "log_loss": 0.25, "half_mse": 1, "half_sse": 1}.get(
        case.name, 2
    )
    if jacobian.ndim == 3:  # Softmax goes by the first class's score.
        jacobian, bend = jacobian[:, 0], 0.5
    penalty = 2 * L2 / (len(case.y) if "sse" in case.name else 1)
    assert case.problem.row_curvature(case.w) == pytest.approx(bend * (jacobian**2).sum(1).max() + penalty)


def test_a_short_last_batch_is_divided_by_its_own_size():
    problem = build(spec({"x": [2] * 5, "y": [3] * 5}, scaling="none"))
    for rows in ([0, 1], [4]):
        assert problem.batch_gradient(np.zeros(2), rows).tolist() == [-6, -12]


def test_log_loss_keeps_its_digits_when_sure_and_when_wrong():
    problem = build(spec({"x": [-1, 1] * 100, "y": [0, 1] * 100}, model="logistic", scaling="none"))
    (right, wrong), gradients = problem.gradients([[0, 100], [0, -1000]])
    assert right == pytest.approx(np.exp(-100), rel=1e-13)
    assert wrong == pytest.approx(1000, rel=1e-15)
    assert gradients[:, 1] == pytest.approx([-np.exp(-100), -1], rel=1e-13, abs=0)


def test_the_triangle_keeps_the_digits_of_a_nearly_perfect_fit():
    x = np.linspace(0, 1, 5000)
    noise = 1e-9 * np.random.default_rng(0).normal(size=len(x))
    problem = build(spec({"x": x, "y": 1 + 2 * x + noise}, scaling="none"))
    assert len(problem.full_rows) == 3
    assert problem.losses([1, 2])[0] == pytest.approx(np.mean(noise**2), rel=1e-4, abs=0)


def test_a_sample_keeps_the_size_of_a_summed_loss():
    x = np.random.default_rng(0).normal(size=4000)
    problem = build(spec({"x": x, "y": 3 * x}, model={"name": "formula", "formula": "a x"}, loss="sse"))
    sample = problem.sample(1000)
    assert sample.rows == 1000
    assert sample.losses([0])[0] == pytest.approx(problem.losses([0])[0], rel=0.15)


@pytest.mark.parametrize("model", ["linear", "network", {"name": "formula", "formula": "a x + b"}])
@pytest.mark.parametrize("loss", ["mse", "mae", "huber"])
def test_parameters_that_are_not_numbers_give_a_loss_that_is_not(model, loss):
    problem = build(spec({"x": [1, 2, 4], "y": [1, 2, 3]}, model=model, loss=loss))
    losses, gradients = problem.gradients(np.full(len(problem.parameters), np.nan))
    assert np.isnan(losses).all() and np.isnan(gradients).all()
