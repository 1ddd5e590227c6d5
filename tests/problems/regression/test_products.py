"""Inputs that are each within their limit, but whose product would be huge."""

import numpy as np
import pytest

import descentlab
from descentlab.operations.context import Context
from descentlab.operations.fits.prediction_models import PredictionRequest
from descentlab.operations.fits.predictions import predict
from descentlab.runtime.watch import Watch
from tests.descents import STORE, regression

X = np.linspace(-1, 1, 50)


@pytest.mark.parametrize(
    ("data", "settings"),
    [
        ({"x" * 20_000: X}, {"model": "polynomial", "degree": 30}),
        ({"x" * 30_000: [f"k{row % 25}" for row in range(50)]}, {}),
        ({"c": [letter * 300_000 for letter in "ab"] * 25}, {}),
    ],
)
def test_names_that_would_swell_an_answer_are_refused(data, settings):
    with pytest.raises(descentlab.InputError, match="the limit is 500,000"):
        descentlab.run(data=data | {"y": X}, target="y", features=list(data), **settings)


def test_a_long_class_name_is_not_repeated_for_any_number_of_rows():
    labels = ["a" * 20_000, "b" * 20_000]
    fit = {"problem": regression({"x": X, "y": labels * 25}, model="logistic"), "params": [1, 0]}
    few, many = (PredictionRequest.model_validate(fit | {"rows": {"x": [1] * rows}}) for rows in (3, 5_001))
    assert predict(few, Context(STORE)).predictions == [labels[1]] * 3
    with pytest.raises(descentlab.InputError, match="at most 5,000 rows"):
        predict(many, Context(STORE))


def test_a_name_as_long_as_a_survey_question_stays_whole():
    name = "How much? " * 100 + "."
    fit = descentlab.run(data={name: X, "y": X**2}, target="y", model="polynomial", degree=3, max_steps=1)
    assert fit.parameters == ["intercept", name, f"{name}^2", f"{name}^3"]


def test_predictions_heed_the_time_limit():
    fit = {"problem": regression({"x": X, "y": 1 + 2 * X}, scaling="none"), "params": [1, 2]}
    asked = PredictionRequest.model_validate(fit | {"rows": {"x": [1.0] * 200_000}})
    assert set(predict(asked, Context(STORE)).predictions) == {3}
    with pytest.raises(descentlab.InputError, match="within the time limit"):
        predict(asked, Context(STORE, Watch(-1)))
