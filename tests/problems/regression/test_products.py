"""Inputs that are each within their limit, but whose product would be huge."""

import numpy as np
import pytest

import descentlab
from descentlab.analysis.context import Context
from descentlab.analysis.predictions import predict
from descentlab.schema.predictions import PredictionRequest
from descentlab.watch import Watch
from tests.descents import STORE, regression

X = np.linspace(-1, 1, 50)


def test_a_huge_name_is_not_repeated_for_every_power():
    name = "a" + "x" * 300_000 + "z"
    fit = descentlab.run(data={name: X, "y": X**2}, target="y", model="polynomial", degree=30, max_steps=1)
    assert len(set(fit.parameters)) == 31
    assert sum(map(len, fit.parameters)) < 201_000
    assert fit.parameters[2].startswith("axx") and fit.parameters[2].endswith("xxz^2")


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
