import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from descentlab.messages.errors import InputError
from descentlab.operations.catalog.catalog import catalog
from descentlab.operations.context import Context
from descentlab.operations.steps.models import PracticeRequest
from descentlab.operations.steps.practice import practice
from descentlab.operations.steps.typed import read_vector
from tests.descents import STORE, regression, request
from tests.operations.steps.asking import LECTURE, check, step

# Residuals at (0, 0) are −1, −3 and −8: the gradient of their squares' sum is (−24, −62).
POINTS = regression({"x": [1, 2, 3], "y": [1, 3, 8]}, scaling="none")
MEAN, SUM, HALF = (request(POINTS | {"loss": loss}, [0, 0], rate=0.1) for loss in ("mse", "sse", "half_sse"))
ONE_ROW = request(POINTS, [0, 0], rate=0.1, variant="stochastic", sampling="in_order")
SCALED = request(POINTS | {"scaling": "standardize"}, [0, 0], rate=0.1)
BOWL, HEAVY, ADAM = (
    request("x^2+xy+3y^2", [3, 1], rate=0.1, optimizer=name) for name in ("gd", "momentum", "adam")
)
CURVED = request("sin(x)+exp(y)+xy", [1, 1], rate=0.3)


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
        "tensor([0.7000, 0.8000, 0.6000], dtype=torch.float64, grad_fn=<SubBackward0>)",
        "Parameter containing:\ntensor([0.7000, 0.8000, 0.6000], requires_grad=True)",
        "array([0.7, 0.8, 0.6], dtype=float32)",
        "w = np.array([[0.7],\n [0.8],\n [0.6]])",
        "[np.float64(0.7), np.float64(0.8), np.float64(0.6)]",
        "<0.7, 0.8, 0.6>",
        "(tensor(0.7000), tensor(0.8000), tensor(0.6000))",
        "[0.699999988079071, 0.800000011920929, 0.6000000238418579]",
        "[1] 0.7 0.8 0.6",
        "c(0.7, 0.8, 0.6)",
        "ans =\n\n    0.7000    0.8000    0.6000\n",
        r"$\begin{pmatrix} 0.7 \\ 0.8 \\ 0.6 \end{pmatrix}$",
        r"\left(0.7, 0.8, 0.6\right).",
        "{'x2': 0.8, 'x1': 0.7, 'x3': 0.6}",
        "(x3, x2, x1) = (0.6, 0.8, 0.7)",
        "(1, 1, 1) - 0.1(3, 2, 4) = (0.7, 0.8, 0.6)",
        "w = (1, 1, 1) - 0.1(3, 2, 4) = (0.7, 0.8, 0.6)",
        "w = 0.7, 0.8, 0.6",
        "x2=0.8 x1=0.7 and x3=0.6",
        "x1' = 0.7, x2_new = 0.8, x3^(1) = 0.6",
        "θ1 = 0.8, θ0 = 0.7, θ2 = 0.6",
        "0,7 0,8 0,6",
        "(0,7, 0,8, 0,6)",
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
        # The gradients are (7, 9) and then (4.7, 2.9), at (2.3, 0.1).
        (BOWL, 1, "point", "1.6, -0.8", "old_gradient"),
        (BOWL, 1, "gradient", "7, 9", "old_gradient"),
        (BOWL, 1, "point", "4.63, 3.41", "wrong_sign"),
        (HEAVY, 1, "point", "1.13, -1.09", "momentum_left_out"),
        (HEAVY, 1, "point", "2.46, 0.62", "velocity_sign"),
        (HEAVY, 1, "point", "2.14, -0.42", "velocity_sign"),
        (HEAVY, 1, "point", "0.97, -1.61", "old_gradient"),
        (ADAM, 0, "point", "2.9857, 0.9889", "no_root"),
        (request("x^2", [1], rate=0.1, optimizer="adagrad"), 0, "point", "0.95", "no_root"),
        (request("x^2", [1], rate=0.01, optimizer="rmsprop"), 0, "point", "0.5", "no_root"),
        (SCALED, 0, "gradient", "-8, -20.67", "unscaled"),
        (SCALED, 0, "point", "0.8, 2.067", "unscaled"),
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
        (MEAN, "0.8, 2.06", "right"),  # Cut off.
        (MEAN, "0.8, 2.070", "right"),  # From a gradient of −20.7.
        (MEAN, "0.8, 2.04", "imprecise"),
        (MEAN, "0.8, 2.17", "wrong"),
        (MEAN, "0.85, 2.07", "wrong"),
        (BOWL, "2.3, 0.101", "wrong"),
        (ADAM, "2.9, 0.9", "right"),
        (ADAM, "29/10, 9/10", "right"),
        (ADAM, "2.91, 0.9", "wrong"),
        (CURVED, "0.538, -0.116", "right"),
        (CURVED, "0.55, -0.11", "right"),  # From (1.5, 3.7).
        (CURVED, "0.538, -0.16", "wrong"),
        (request("x^2+y^2", [-8.375, 2.125], rate=0.1), "[-6.699999809265137, 1.7000000476837158]", "right"),
        (request("x^2+y^2", [0.2125, -0.1625], rate=0.1), "0, 0", "wrong"),
        (request("x^2+y^2", [1.75, 0.75], rate=0.1), "1, 1", "wrong"),
        (request("x^2+y^2", [0.6254, 1.537], rate=0.1), "0.5, 1.23", "right"),
        (request("x^2", [1], rate=1e-9), "1.0000003", "imprecise"),
        (MEAN, "1, 2", "imprecise"),
        (request("x^2", [1], rate=1e-4), "1.00", "imprecise"),
        (request("x^2", [1.234], rate=1e-4), "1.23", "imprecise"),
        (request("x^2", [1.234], rate=1e-4), "1.23375", "right"),
        (request("x^2+y^2", [1000, 0.4], rate=0.1), "800, 0", "imprecise"),
        (request("x^2", [1e-20], rate=0.1), "0.00000", "imprecise"),
        (request("x^2", [1e-20], rate=0.1), "8e-21", "right"),
        (request("3x", [0.3], rate=0.1), "1e-3", "wrong"),
        (request("3x", [0.3], rate=0.1), "0", "right"),
        (request("3x", [0.3], rate=0.1), "-2.9802e-08", "right"),  # Single precision.
    ],
)
def test_rounding_is_accepted_only_where_it_proves_something(body, typed, verdict):
    assert check(body, typed).verdict == verdict


def test_a_wrong_answer_is_told_that_the_features_are_scaled():
    assert "scaled" in check(SCALED, "1, 5", "gradient").message
    assert "scaled" not in check(MEAN, "1, 5", "gradient").message


@pytest.mark.parametrize(
    "typed",
    [
        "m = 2.067, b = 0.8",
        "(m, b) = (2.067, 0.8)",
        "w = 2.067, b = 0.8",
        "w1 = 2.067, w0 = 0.8",
        "slope = 2.067, intercept = 0.8",
        "x = 2.067, intercept = 0.8",
    ],
)
def test_a_line_is_read_in_its_usual_names(typed):
    assert check(MEAN, typed).verdict == "right"


def test_the_reply_is_in_the_questions_names():
    names = practice(PracticeRequest(kind="line"), Context(STORE)).names
    assert "Look again at m;" in check(MEAN, "0.8, 7", names=names).message
    assert "Look again at m;" in check(MEAN, "b = 0.8, m = 7").message
    with pytest.raises(InputError, match="Name each of b, m once"):
        check(MEAN, "a = 2.067, b = 0.8", names=names)
    with pytest.raises(InputError, match="one name for each"):
        check(MEAN, "0.8, 2", names=["b"])


@pytest.mark.parametrize(
    "typed",
    [
        "",
        "1",
        "1, 2, 3",
        "x, 2",
        "1/0, 2",
        "1e999, 2",
        "9^9^9, 1",
        "x=1, x=2",
        "x=1, 2",
        "p=1, q=2",
        "(" * 3000,
        "1, q_999",
    ],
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
        entries, _ = read_vector(typed, ("x", "y"))
    except InputError as refusal:
        assert refusal.key.startswith("step.")
    else:
        assert np.isfinite(entries).all() and len(entries) == 2


@pytest.mark.parametrize("optimizer", [option.name for option in catalog().optimizers])
def test_every_optimizers_step_is_marked(optimizer):
    region = {"constraint": {"name": "ball", "radius": 5}} if optimizer == "frank_wolfe" else {}
    body = request(POINTS | {"scaling": "minmax"} | region, [0.3, -1], rate=0.3, optimizer=optimizer)
    worked = step(body, 1)
    for quantity, value in (("point", worked.next_point), ("gradient", worked.gradient)):
        assert check(body, f"{value[0]:.5e}, {value[1]:.5e}", quantity, 1).verdict == "right"
        assert check(body, f"{value[0] + 7:.5e}, {value[1]:.5e}", quantity, 1).agrees == [False, True]


@pytest.mark.parametrize("typed", ["2,5 -1", "(2,5, -1)", "2,5; -1"])
def test_a_decimal_comma_may_stand_beside_a_whole_number(typed):
    assert [entry.value for entry in read_vector(typed, ["x", "y"])[0]] == [2.5, -1]
