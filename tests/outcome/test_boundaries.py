"""Verdicts under an L1 penalty or a constraint."""

import pytest

from tests.descents import cured, descend, function
from tests.outcome.held_fits import examine_fit, fit_of, table
from tests.outcome.oracle import examine

QUADRANT = {"name": "box", "low": 0}


@pytest.mark.parametrize("seed", [*range(110, 190), 687, 1075, 1454, 1544, 2177, 3394, 1510715])
def test_the_oracle_finds_nothing_false(seed):
    answer, faults = examine_fit(seed) if seed % 4 == 0 else examine(seed, held=True)
    assert not any(faults.values()), (answer.request, answer.diagnosis, faults)


@pytest.mark.parametrize(
    ("formula", "terms", "start", "code"),
    [
        ("x + 2y", {"constraint": "ball"}, [0, 0], "minimum"),  # Only the boundary curves.
        ("-x^2 - 2y^2", {"constraint": "ball"}, [0.5, 0], "saddle"),
        ("-x^2 - 2y^2", {"constraint": "ball"}, [0.5, 0.1], "minimum"),
        ("x y", {"constraint": QUADRANT}, [0, 0], "flat"),  # Its way down is barred.
        ("x - y", {"constraint": QUADRANT}, [1, 1], "unbounded"),
        ("x + y", {"constraint": QUADRANT}, [1, 1], "minimum"),
        ("x^1.5 + x + (y - 1)^2", {"constraint": QUADRANT}, [1, 3], "minimum"),  # Undefined outside.
        ("abs(x) - y^2", {"constraint": {"name": "box", "low": 0.5, "high": 2}}, [1, 1], "minimum"),
        ("0.5x", {"l1": 1}, [3], "minimum"),
        ("2x", {"l1": 1}, [3], "unbounded"),
        ("-x^2", {"l1": 1}, [0.3], "minimum"),
        ("0.5x - y^2 + y^4", {"l1": 1}, [3, 0.1], "minimum"),
    ],
)
def test_known_ends(formula, terms, start, code):
    answer = descend(function(formula) | terms, start, {"max_steps": 500, "converged": True}, rate=0.1)
    assert answer.diagnosis.code == code, answer.diagnosis.message


def test_a_bounded_run_never_diverges():
    answer = descend(function("x^2 + 10y^2") | {"constraint": "ball"}, [0.5, 0.5], 50, rate=5)
    assert (answer.diagnosis.code, cured(answer).diagnosis.code) == ("oscillating", "minimum")


@pytest.mark.parametrize("optimizer", ["adam", "newton"])
def test_moves_that_the_projection_undoes_are_named_and_cured(optimizer):
    answer = descend(
        function("(x - 2)^2 + 3(y - 1)^2") | {"constraint": "ball"}, [0, 0], 2000, optimizer=optimizer
    )
    assert answer.diagnosis.code == "stalled"
    assert "projection undoes" in answer.diagnosis.message
    assert cured(answer).diagnosis.code == "minimum"


@pytest.mark.parametrize("optimizer", ["gd", "svrg"])
def test_a_run_that_starts_at_its_minimum_but_for_rounding_converges(optimizer):
    answer = descend(fit_of(*table(3, 60, 2, classes=True), model="logistic", l1=5), optimizer=optimizer)
    assert (answer.stopped_by, answer.steps) == ("converged", answer.steps_per_epoch)


@pytest.mark.parametrize("terms", [{"l1": 0.01}, {"constraint": {"name": "ball", "radius": 3}}])
def test_separable_classes_have_a_minimum(terms):
    x, _ = table(0, 30, 2)
    answer = descend(fit_of(x, (x[:, 0] > 0) * 1.0, model="logistic", **terms), optimizer="fista")
    assert (answer.diagnosis.code, answer.fit.notes) == ("minimum", [])
