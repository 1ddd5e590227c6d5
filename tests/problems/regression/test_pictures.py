"""Predictions, and the picture of a fit."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from descentlab.messages.errors import InputError
from descentlab.operations.fits.picture_models import FitPictureRequest
from descentlab.operations.fits.pictures import fit_picture
from descentlab.operations.fits.prediction_models import PredictionRequest
from descentlab.operations.fits.predictions import predict
from descentlab.tables.table import make_column
from tests.problems.regression.fitting import ask, build, category, exact_fit, spec

SHOP = spec(
    {"x": [0, 1, 2, 0], "y": [10, 12, 19, 15]}, category("shop", ["007", "007", "2020-01", "2020-01"])
)
CLASSES = spec(
    {"a": [0, 1, 2, 3], "b": [5, 9, 6, 7]},
    category("y", ["no", "no", "yes", "yes"]),
    model="logistic",
    scaling="none",
)


def _predict(problem, rows, params=None):
    params = exact_fit(problem).exact.params.tolist() if params is None else params
    return ask(predict, PredictionRequest, problem=problem, params=params, rows=rows)


def _picture(problem, **request):
    return ask(fit_picture, FitPictureRequest, problem=problem, **request)


def test_predictions_are_in_original_units():
    x = np.array([1.0, 2, 3, 5, 8])
    problem = spec({"x": x, "y": 1 - x + 2 * x**2}, model="polynomial")
    assert _predict(problem, {"x": [10, None, 1e200], "other": ["a", "b", "c"]}).predictions == [
        pytest.approx(191),
        None,
        None,
    ]


def test_labels_are_matched_as_written():
    answer = _predict(SHOP, {"shop": ["2020-01", None, "007"], "x": [5, 5, 5]})
    assert answer.predictions == [pytest.approx(25), None, pytest.approx(20)]


def test_dates_are_read():
    problem = spec({"y": [0, 2]}, make_column("day", "date", np.array([0.0, 1])))
    assert _predict(problem, {"day": ["1970-01-31"]}).predictions == [pytest.approx(60)]


def test_a_classifier_gives_classes_and_probabilities():
    answer = _predict(CLASSES, {"a": [0, 3, None], "b": [0, 0, 0]}, [-1, 1, 0])
    assert (answer.predictions, answer.classes) == (["no", "yes", None], ["no", "yes"])
    assert_allclose(answer.probabilities, [1 / (1 + np.e), 1 / (1 + np.e**-2), np.nan])


@pytest.mark.parametrize(
    ("rows", "params", "key"),
    [
        ({"x": [1]}, None, "feature_missing"),
        ({"x": [1], "shop": ["new"]}, None, "unknown_level"),
        ({"x": ["many"], "shop": ["007"]}, None, "needs_number"),
        ({"x": [1], "shop": ["007"]}, [1], "params_length"),
    ],
)
def test_rows_that_do_not_fit_are_refused(rows, params, key):
    with pytest.raises(InputError) as raised:
        _predict(SHOP, rows, params)
    assert raised.value.key == f"regression.{key}"


def test_one_feature_gives_curves():
    problem = spec({"x": [0, 1, None, 2], "y": [1, 3, 0, 5]}, scaling="none")
    picture = _picture(problem, points=[[0, 1], [4, 0]], view={"x": [0, 10]}, resolution=3)
    assert (picture.kind, picture.x.tolist(), picture.rows.sampled) == ("curve", [0, 5, 10], False)
    assert picture.rows.table_row.tolist() == [0, 1, 3]
    assert_allclose(
        [fit.curve for fit in (*picture.fits, picture.exact)], [[0, 5, 10], [4, 4, 4], [1, 11, 21]]
    )
    assert (picture.fits[0].equation.text, picture.exact.r2) == ("y = 0 + 1·x", pytest.approx(1))


def test_a_boundary_has_a_row_for_each_y():
    picture = _picture(CLASSES, points=[[-1, 1, 0.1]], resolution=4)
    assert (picture.kind, picture.threshold, picture.exact) == ("boundary", 0.5, None)
    assert picture.x[0] < 0 < 3 < picture.x[-1] < picture.y[0] < 5
    assert_allclose(picture.fits[0].grid, 1 / (1 + np.exp(1 - picture.x - 0.1 * picture.y[:, None])))
    assert picture.rows.target.values.tolist() == [0, 0, 1, 1]


def test_other_features_give_residuals():
    picture = _picture(SHOP, points=[[1, 0, 0]])
    assert picture.kind == "residuals"
    assert picture.fits[0].residuals.tolist() == [9, 11, 18, 14]
    assert_allclose(picture.exact.predicted, [10, 12, 19, 15])


def test_a_large_table_is_sampled_and_keeps_the_rows_asked_for():
    x = np.arange(5000.0)
    problem = spec({"x": x, "y": 2 * x}, holdout=0.2, scaling="none")
    picture = _picture(problem, max_rows=100, rows=[17, 3999], seed=5)
    rows, held = picture.rows, picture.rows.training_row < 0
    assert (rows.sampled, rows.total, held.sum(), len(picture.notes)) == (True, 5000, 20, 1)
    assert {17, 3999} <= set(rows.training_row.tolist())
    training = build(problem, seed=5).design_rows[:, 1]
    assert np.array_equal(training[rows.training_row[~held]], rows.features[0].values[~held])
    assert not np.isin(rows.features[0].values[held], training).any()
    assert np.array_equal(rows.table_row, rows.features[0].values)


def test_both_are_served(client):
    problem = {"kind": "regression", "dataset": "two_classes", "model": {"name": "logistic"}}
    params = client.post("/runs", json={"problem": problem}).json()["final"]["params"]
    picture = client.post("/fit-pictures", json={"problem": problem, "points": [params]}).json()
    rows = {"study": [picture["x"][40]], "sleep": [picture["y"][10]]}
    answer = client.post("/predictions", json={"problem": problem, "params": params, "rows": rows}).json()
    assert answer["probabilities"] == [pytest.approx(picture["fits"][0]["grid"][10][40])]
