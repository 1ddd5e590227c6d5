from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from descentlab.messages import speaking
from descentlab.messages.errors import InputError
from descentlab.operations.context import Context
from descentlab.operations.steps.models import PracticeRequest
from descentlab.operations.steps.practice import KINDS, practice
from descentlab.operations.steps.typed import read_vector
from tests.descents import STORE, regression, request
from tests.operations.steps.asking import LECTURE, check, step

# Residuals at (0, 0) are −1, −3 and −8: the gradient of their squares' sum is (−24, −62).
POINTS = regression({"x": [1, 2, 3], "y": [1, 3, 8]}, scaling="none")
MEAN, SUM, HALF = (request(POINTS | {"loss": loss}, [0, 0], rate=0.1) for loss in ("mse", "sse", "half_sse"))
ONE_ROW = request(POINTS, [0, 0], rate=0.1, variant="stochastic", sampling="in_order")


@pytest.mark.parametrize(
    "typed",
    [
        "0.7, 0.8, 0.6",
        "(0.7,0.8,0.6)",
        "[.7 .8 .6]",
        "[[0.7], [0.8], [0.6]]",
        "(7/10, 4/5, (3)/(5))",
        "(0,7; 0,8; 0,6)",
        "w = [0.70, 0.80, 0.60]ᵀ",
        "x3 = 0.6, x_1 = 1 − 0.1·3 = 0.7, x₂ = 0.8",
        "⟨7×10⁻¹, 8e-1, sqrt(0.36)⟩",
        "0.7\n0.8\n0.6",
        r"\frac{7}{10}, +0.8, 6*10^(-1)",
    ],
)
def test_the_right_point_is_right_however_it_is_written(typed):
    answer = check(LECTURE, typed)
    assert (answer.verdict, answer.message) == ("right", "Right.")


@pytest.mark.parametrize(
    ("body", "at", "quantity", "typed", "slip"),
    [
        (LECTURE, 0, "point", "1.3, 1.2, 1.4", "wrong_sign"),
        (LECTURE, 0, "point", "0.7, 1.2, 0.6", "wrong_sign"),
        (LECTURE, 0, "point", "-2, -1, -3", "rate_left_out"),
        (LECTURE, 0, "point", "0.7, 0.83, 0.617", "sequential"),
        (LECTURE, 0, "point", "0.7, 0.83, 0.62", "sequential"),
        (LECTURE, 0, "point", "0.8, 0.8, 0.6", "missing_two"),
        (LECTURE, 0, "point", "0.6, 0.8, 0.7", "reversed"),
        (LECTURE, 0, "point", "-0.3, -0.2, -0.4", "update_only"),
        (LECTURE, 0, "point", "3, 2, 4", "gradient_only"),
        (LECTURE, 0, "point", "1, 1, 1", "unchanged"),
        (LECTURE, 0, "point", "0.7, 0.8, 0.55", None),
        (LECTURE, 0, "gradient", "-3, -2, -4", "wrong_sign"),
        (LECTURE, 0, "gradient", "2, 0, 4", "cross_terms"),
        (LECTURE, 0, "gradient", "0.7, 0.8, 0.6", "point_for_gradient"),
        (MEAN, 0, "gradient", "-24, -62", "sum_for_mean"),
        (MEAN, 0, "gradient", "-4, -31/3", "missing_two"),
        (MEAN, 0, "point", "2.4, 6.2", "sum_for_mean"),
        (SUM, 0, "gradient", "-8, -20.67", "mean_for_sum"),
        (HALF, 0, "gradient", "-24, -62", "extra_two"),
        (ONE_ROW, 0, "point", "0.8, 2.067", "all_rows"),
        (request("x^2", [1], rate=0.1, optimizer="momentum"), 1, "point", "0.64", "plain_step"),
        (
            request("x^2", [1], rate=0.2, schedule={"name": "time", "decay": 3}),
            1,
            "point",
            "0.36",
            "first_rate",
        ),
        (request("x^2", [1], rate=0.1, optimizer="adam"), 0, "point", "0.6838", "no_bias_correction"),
    ],
)
def test_each_usual_slip_is_named(body, at, quantity, typed, slip):
    answer = check(body, typed, quantity, at)
    assert (answer.verdict, answer.slip) == ("wrong", slip)


def test_a_partly_wrong_answer_says_where_and_keeps_the_number_back():
    answer = check(LECTURE, "0.7, 0.8, 0.55")
    assert answer.agrees == [True, True, False]
    assert "x3" in answer.message
    assert "0.6" not in answer.message


@pytest.mark.parametrize(
    ("body", "typed", "verdict"),
    [
        (MEAN, "0.8, 2.07", "right"),
        (MEAN, "0.8, 2.06", "wrong"),
        (MEAN, "0.8, 2.070", "wrong"),
        (MEAN, "0.8, 207/100", "wrong"),
        (MEAN, "1, 2", "imprecise"),
        (request("x^2", [1], rate=1e-4), "1.00", "imprecise"),
        (request("x^2", [1.234], rate=1e-4), "1.23", "imprecise"),
        (request("x^2", [1.234], rate=1e-4), "1.23375", "right"),
        (request("x^2+y^2", [1000, 0.4], rate=0.1), "800, 0", "imprecise"),
        (request("x^2", [1e-20], rate=0.1), "0.00000", "imprecise"),
        (request("x^2", [1e-20], rate=0.1), "8e-21", "right"),
        (request("3x", [0.3], rate=0.1), "1e-15", "wrong"),
        (request("3x", [0.3], rate=0.1), "0", "right"),
    ],
)
def test_rounding_is_accepted_only_where_it_proves_something(body, typed, verdict):
    assert check(body, typed).verdict == verdict


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(st.integers(-300, 300), st.integers(1, 99), st.integers(0, 5), st.integers(-2, 2))
def test_what_is_called_right_is_the_exact_answer_rounded(start, rate, places, off):
    exact = Fraction(start, 100) * (1 - 2 * Fraction(rate, 1000))
    typed = round(exact, places) + Fraction(off, 10**places)
    verdict = check(request("x^2", [start / 100], rate=rate / 1000), f"{float(typed):.{places}f}").verdict
    if abs(typed - exact) > Fraction(1, 2 * 10**places):
        assert verdict == "wrong"
    if typed == exact:
        assert verdict == "right"


@pytest.mark.parametrize(
    "typed",
    ["", "1", "1, 2, 3", "x, 2", "1/0, 2", "1e999, 2", "9^9^9, 1", "x=1, x=2", "(" * 3000, "1, q_999"],
)
def test_what_is_no_vector_is_refused(typed):
    with pytest.raises(InputError) as refusal:
        read_vector(typed, ("x", "y"))
    assert refusal.value.loc == ("answer",)
    assert str(refusal.value)


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(st.text("0123456789.,;()[]=xye+-/^ ×²⁻T", max_size=14))
def test_any_text_is_read_or_refused(typed):
    try:
        entries = read_vector(typed, ("x", "y"))
    except InputError as refusal:
        assert refusal.key.startswith("step.")
    else:
        assert np.isfinite(entries).all() and len(entries) == 2


@pytest.mark.parametrize("kind", KINDS)
def test_practice_problems_repeat_vary_and_have_round_answers(kind):
    tasks = [practice(PracticeRequest(kind=kind, seed=seed), Context(STORE)) for seed in range(25)]
    assert practice(PracticeRequest(kind=kind, seed=3), Context(STORE)) == tasks[3]
    assert len({task.question for task in tasks}) > 10
    for task in tasks:
        body = task.request.model_dump()
        answer = step(body, task.step)
        value = answer.gradient if task.quantity == "gradient" else answer.next_point
        marked = check(body, ", ".join(f"{entry:.3f}" for entry in value), task.quantity, task.step)
        assert marked.message == "Right."
    with speaking("ko"):
        assert "니까?" in practice(PracticeRequest(kind=kind), Context(STORE)).question


def test_a_handed_out_seed_keeps_its_problem(client):
    task = client.post("/practice", json={"kind": "step", "seed": 0}).json()
    assert "x² + 2xy + 2y² + 2x − 2y from (−1, −2), with η = 0.1" in task["question"]
    # The gradient there is (−4, −12).
    assert (
        client.post("/checks", json=task["request"] | {"answer": "-0.6, -0.8"}).json()["verdict"] == "right"
    )
