"""A small population of the homework that `benchmarks.verdicts` marks by the thousand."""

import numpy as np
import pytest

from tests.descents import descend, regression
from tests.outcome.classifiers import code_faults as classifier_faults
from tests.outcome.classifiers import examine_classifier
from tests.outcome.homework import homework
from tests.outcome.oracle import default_fit_excess, examine


@pytest.mark.parametrize("seed", [*range(40, 140), 1411083, 1612850])  # Those are valleys between poles.
def test_the_oracle_finds_nothing_false(seed):
    answer, faults = examine(seed)
    assert not any(faults.values()), (homework(seed).formula, answer.diagnosis, faults)


@pytest.mark.parametrize("seed", range(30))
def test_a_lab_curve_alone_is_fitted(seed):
    assert default_fit_excess(seed) < 0.01


@pytest.mark.parametrize("seed", range(120))
def test_origin_unit_factor_and_height_change_no_verdict(seed):
    draw = np.random.default_rng(seed)
    plain = homework(seed).in_plain_units()
    # Powers of two, so that the paths agree as closely as floats allow.
    moved = plain._replace(origin=plain.origin + 2048, unit=2.0 ** draw.integers(-3, 9).item())
    moved = moved._replace(factor=2.0 ** draw.integers(-10, 10).item(), height=64.0)
    rate, steps = draw.choice([0.013, 0.11]), int(draw.choice([7, 60, 2000]))
    first, second = (
        descend(task.formula, task.start.tolist(), steps, rate=rate * task.rate_unit("gd"))
        for task in (plain, moved)
    )
    assert first.diagnosis.code == second.diagnosis.code, (moved.formula, second.diagnosis.message)


@pytest.mark.parametrize("seed", [*range(40), 1220084, 1220359, 1511642])  # Kinks on unscaled columns.
def test_the_oracle_finds_nothing_false_of_a_classifier(seed):
    answer, faults = examine_classifier(seed)
    assert not any(faults.values()), (answer.diagnosis, faults)


@pytest.mark.parametrize("loss", ["log_loss", "hinge"])
@pytest.mark.parametrize("code", ["minimum", "unbounded", "saddle", "flat", "diverged"])
def test_the_classifiers_oracle_finds_a_false_code(loss, code):
    data = {"x": range(6), "y": [0, 0, 1, 0, 1, 1]}
    answer = descend(regression(data, model="logistic", loss=loss, features=["x"]), stop=2, rate=0.1)
    answer.diagnosis.code = code
    assert any(classifier_faults(answer))
