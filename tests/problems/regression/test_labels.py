"""A wide category, whose rows hold labels, against its indicators written out in NumPy."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from descentlab.operations.fits.picture_models import FitPictureRequest
from descentlab.operations.fits.pictures import fit_picture
from descentlab.operations.fits.prediction_models import PredictionRequest
from descentlab.operations.fits.predictions import predict
from tests.problems.regression.fitting import (
    ask,
    build,
    category,
    coefficients,
    derivative,
    descend,
    exact_fit,
    loss_of,
    spec,
)


class Case:
    """The category stands between other features. Its last label comes once."""

    def __init__(self, rows, labels=40, loss="mse", intercept=True, scaling="standardize", **fields):
        random = np.random.default_rng(rows)
        self.codes = np.append(np.arange(labels), random.integers(labels - 1, size=rows - labels))
        self.x, self.z = random.normal(3, 2, size=(2, rows))
        y = random.normal(size=labels)[self.codes] + self.x - self.z + random.normal(size=rows)
        self.y = (y > 0) * 1.0 if loss == "log_loss" else y
        self.request = spec(
            {"x": self.x, "z": self.z, "y": self.y},
            category("g", [f"g{code:04}" for code in self.codes]),
            features=["x", "g", "z"],
            model="logistic" if loss == "log_loss" else "linear",
            loss=loss,
            intercept=intercept,
            scaling=scaling,
            **fields,
        )
        self.problem = build(self.request)
        self.plain = np.c_[self.x, np.eye(labels)[self.codes, int(intercept) :], self.z]
        scaled = (self.plain - intercept * self.plain.mean(0)) / self.plain.std(0)
        self.terms = np.c_[np.ones((rows, int(intercept))), self.plain if scaling == "none" else scaled]
        self.w = random.normal(size=self.terms.shape[1]) / 10


@pytest.mark.parametrize("rows", [41, 700, 30_000])
@pytest.mark.parametrize(
    "settings",
    [{}, {"intercept": False}, {"scaling": "none"}, {"loss": "log_loss"}, {"loss": "huber"}],
    ids=str,
)
def test_derivatives(rows, settings):
    case, name = Case(rows, **settings), settings.get("loss", "mse")
    problem, terms, w = case.problem, case.terms, case.w
    assert problem.design_rows.shape[1] <= 7

    def loss(w, batch=slice(None)):
        return loss_of(name, terms[batch] @ w, case.y[batch])

    assert problem.losses(w)[0] == pytest.approx(loss(w), rel=1e-12)
    assert_allclose(problem.gradients(w)[1][0], derivative(loss, w), atol=1e-11)
    for batch in ([0], [39], [5, 0, 40, 5]):
        assert_allclose(
            problem.batch_gradient(w, batch), derivative(lambda w, b=batch: loss(w, b), w), atol=1e-11
        )
    z = terms @ w
    bends = {"mse": 2 + 0 * z, "huber": abs(z - case.y) <= 1, "log_loss": 1 / (2 + 2 * np.cosh(z))}[name]
    for _ in range(2):
        assert_allclose(problem.hessian(w), terms.T * bends @ terms / rows, atol=1e-10)
    steepest = {"mse": 2, "huber": 1, "log_loss": 0.25}[name] * (terms**2).sum(1).max()
    assert problem.row_curvature(w) == pytest.approx(steepest)
    if name == "mse":
        assert np.sum((problem.factor(w) @ [*w, 1]) ** 2) == pytest.approx(loss(2 * w), rel=1e-11)


@pytest.mark.parametrize("rows", [41, 43, 700])
def test_the_closed_form(rows):
    case = Case(rows)
    exact = exact_fit(case.request).exact
    assert_allclose(exact.params, np.linalg.lstsq(case.terms, case.y)[0], atol=1e-9)
    assert exact.unique == (rows > 41)
    if exact.unique:
        assert_allclose(coefficients(exact), np.linalg.lstsq(np.c_[np.ones(rows), case.plain], case.y)[0])
        assert exact.condition_number == pytest.approx(np.linalg.cond(case.terms) ** 2)


def test_labels_that_are_only_held_out():
    case = Case(120, scaling="none", holdout=0.5)
    kept, aside = case.problem.part.positions, case.problem.held_out.part.positions
    assert set(case.codes[aside]) - set(case.codes[kept])
    expected = loss_of("mse", case.terms[aside] @ case.w, case.y[aside])
    assert case.problem.holdout_losses(case.w[None])[0] == pytest.approx(expected, rel=1e-12)
    expected = np.linalg.lstsq(case.terms[kept], case.y[kept])[0]
    assert_allclose(exact_fit(case.request).exact.params, expected, atol=1e-9)


def test_predictions():
    case = Case(100)
    rows = {"x": case.x[:3].tolist(), "g": ["g0000", "g0001", None], "z": case.z[:3].tolist()}
    answer = ask(predict, PredictionRequest, problem=case.request, params=case.w.tolist(), rows=rows)
    assert answer.predictions == [*map(pytest.approx, case.terms[:2] @ case.w), None]


@pytest.mark.slow
def test_a_default_fit_on_a_thousand_labels_converges():
    case = Case(10_000, labels=1_000)
    run = descend(case.request)
    assert (run.stopped_by, run.diagnosis.code) == ("converged", "minimum")
    assert_allclose(run.final.params, np.linalg.lstsq(case.terms, case.y)[0], atol=1e-6)


def test_a_fit_too_wide_for_a_hessian_is_seen_to_end_at_its_minimum():
    random = np.random.default_rng(0)
    codes = np.append(np.zeros(1_000, int), np.repeat(np.arange(1, 1_300), 2))
    y = random.normal(size=len(codes))
    problem = spec({"y": y}, category("g", [f"g{code:04}" for code in codes]))
    run = descend(problem, stop={"max_steps": 1_000})
    means = np.bincount(codes, y) / np.bincount(codes)
    assert run.fit.rmse == pytest.approx(np.std(y - means[codes]))
    assert run.diagnosis.code == "minimum"


@pytest.mark.parametrize("intercept", [True, False])
def test_a_category_alone_predicts_each_labels_mean(intercept):
    codes = np.arange(200) % 40
    y = np.sin(np.arange(200.0))
    problem = spec({"y": y}, category("g", [f"g{code:02}" for code in codes]), intercept=intercept)
    run = descend(problem)
    assert run.stopped_by == "converged"
    picture = ask(fit_picture, FitPictureRequest, problem=problem, points=[list(run.final.params)])
    assert picture.fits[0].r2 == pytest.approx(1 - np.var(y - np.bincount(codes, y)[codes] / 5) / np.var(y))
