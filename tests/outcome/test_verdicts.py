import math

import numpy as np
import pytest

from descentlab.messages import speaking
from descentlab.operations.catalog.catalog import catalog
from tests.descents import cured, descend, post, regression, request

LECTURE = "2w1^2+3w0^2-6w1-6w0+4w1w0+5"
ROSENBROCK = "(1-x)^2 + 100(y-x^2)^2"
THOUSANDS = regression({"x": [1000, 2000, 3000], "y": [1, 2, 3]}, scaling="none")
rng = np.random.default_rng(0)
X = rng.normal(size=200)
LINE = regression({"x": X, "y": 2 + 3 * X + rng.normal(size=200)})
HOUSES = regression({"x": 2000 + 500 * X, "y": 300 + 40 * X + rng.normal(size=200)}, scaling="none")
SEPARABLE = regression({"x": X, "y": (X > 0.2) * 1.0}, model={"name": "logistic"})
TWINS = regression({"a": X, "b": X, "y": 1 + X}, features=["a", "b"])
DECAY = {"name": "exponential", "decay": 0.1}

# The verdict, the request, and the verdict once the cure is applied.
CASES = [
    ("unbounded", request("x1 sin(x1x2) + x2^2", [1, 2], 1000, rate=0.01), None),
    ("unbounded", request("(y - x^2)^2 - x", [1, 1], 1000), None),
    (
        "minimum",
        request("tanh(x)/y^(-1)+x^2+y^2", [1.3475265833820231, 0.3097456260969116], optimizer="lbfgs"),
        None,
    ),
    ("unbounded", request("x^3", [1], 100, rate=0.1), None),
    ("still_descending", request("x^4 - x^3", [-1], 100, rate=0.01), "flat"),
    ("still_descending", request("(y - x^2)^2 - x + 0.001x^2", [1, 1], 100), "minimum"),
    ("still_descending", request("(x - 100)^2", [1], 2000, rate=0.01, optimizer="adagrad"), "minimum"),
    ("still_descending", request("(x - 9)^2", [1], 5, rate=0.01, schedule=DECAY), "minimum"),
    ("still_descending", request("(x - 9)^2", [1], 50, rate=0.01, optimizer="rmsprop"), "minimum"),
    ("still_descending", request("ln(cosh x) + 0.01x^2", [3], 12, rate=0.5, optimizer="momentum"), "minimum"),
    ("oscillating", request("|x - 3| + |y|", [2.9, 0.1], 3001, rate=5), "minimum"),
    ("stalled", request(HOUSES | {"loss": "mae"}, optimizer="newton"), "minimum"),
    ("unbounded", request("x1 sin(x1x2) + x2^2", [1, 2], optimizer="conjugate_gradient"), None),
    (
        "unbounded",
        request("(y - x^2)^2 - x", [1, 1], optimizer={"name": "newton", "safeguard": "shift"}),
        None,
    ),
    ("flat", request("x1 sin(x1x2) + x2^2", [1, 2], 2000, optimizer="adam"), None),
    ("flat", request("(x^2 + y^2 - 1e8)^2 - 1e16", [1, 1], optimizer="lbfgs"), None),
    ("stalled", request("x^2 + 100y^2", [9, 1], 300, rate=0.011, schedule=DECAY), "minimum"),
    ("minimum", request("x^2 + 10y^2"), None),
    ("minimum", request("x^2", [1], 1, rate=0.5), None),
    ("minimum", request("x^2", [0], 5, rate=7), None),
    ("minimum", request(LECTURE, [1, 1], {"grad_tol": 1e-6}, rate=0.1), None),
    ("minimum", request("(x - y)^2", [1, 3]), None),
    ("minimum", request("|x|", [1], 10, rate=0.25), None),
    ("minimum", request("|x - 1| + 2|y|", [3, 1], 3000, rate=0.1, schedule="cosine"), None),
    ("minimum", request("sqrt(x^2 + y^2)", [3, 1], 3000, rate=0.1, schedule="cosine"), None),
    ("minimum", request("relu(x)", [1]), None),
    ("minimum", request(TWINS), None),
    ("saddle", request("x^2 - y^2", [1, 1], optimizer="newton"), "unbounded"),
    ("saddle", request("x^2 + (y^2 - 1)^2", [1, 0]), "minimum"),
    ("saddle", request("x y", [1, 1], optimizer="newton"), "unbounded"),
    ("maximum", request("x cos(0.15 pi x)", [10], 10, optimizer="newton"), "minimum"),
    ("maximum", request("(x^2 - 1)^2", [0]), "minimum"),
    ("maximum", request("x^2 - |x|", [0]), "minimum"),
    ("flat", request("x^4", [1], optimizer="newton"), None),
    ("flat", request("x^3", [0]), None),
    ("flat", request("x^3 - 3x y^2", [0, 0]), None),
    ("flat", request("x^3 - 3x y^2", [1, 0.3], optimizer="newton"), None),
    ("flat", request("min(x^2, 1)", [3]), None),
    ("still_descending", request("x^2 + 10y^2", [3, 1], 20, rate=0.01), "minimum"),
    ("still_descending", request("x^2", [1], 5, rate=0.95), "minimum"),
    ("still_descending", request("x^2", [1], {"step_tol": 1e-6}, rate=1e-9), "minimum"),
    ("still_descending", request("x^2", [1], 100, rate=1e-5), "minimum"),
    ("still_descending", request("(x - 1e6)^2", [1e6 + 50], 1, rate=0.1), "minimum"),
    ("still_descending", request("|x - 1e6|", [1e6 + 50], 1, rate=1), "minimum"),
    ("flat", request("-exp(-x^2)", [0.5], 50, rate=1000), "minimum"),
    ("still_descending", request("x^3 - 3x", [3], 2, rate=0.01), "minimum"),
    ("still_descending", request(ROSENBROCK, [-1.2, 1], 1000, rate=0.001), "minimum"),
    ("still_descending", request(ROSENBROCK, [-1.2, 1], 100, rate=0.05, optimizer="adam"), "minimum"),
    ("still_descending", request("x^2 + 10y^2", [3, 1], 30, rate=0.01, optimizer="momentum"), "minimum"),
    ("still_descending", request(HOUSES, None, 1000), "minimum"),
    ("still_descending", request(LINE, None, 100, rate=0.001, variant="stochastic"), "minimum"),
    ("still_descending", request(HOUSES, None, 4000, variant="stochastic"), "minimum"),
    ("noise_floor", request(LINE, None, 4000, rate=0.02, variant="stochastic"), "noise_floor"),
    ("noise_floor", request(LINE, variant="minibatch"), "noise_floor"),
    ("noise_floor", request(LINE, variant="stochastic", optimizer="adam"), "noise_floor"),
    ("noise_floor", request("x^2 + y^2", [3, 1], 500, rate=0.1, noise=0.5), "noise_floor"),
    ("stalled", request(LECTURE, [1, 1], {"step_tol": 1e-9}, rate=0.1, schedule=DECAY), "minimum"),
    (
        "stalled",
        request(LINE, None, 300, rate=0.01, variant="stochastic", schedule=DECAY),
        "still_descending",
    ),
    ("stalled", request("(x + y)^2 + x^4 + x", [0, 1], optimizer="newton"), "minimum"),
    ("stalled", request(TWINS, optimizer="gauss_newton"), "minimum"),
    ("stalled", request("x^2", [1], 10, rate=1e-20), "minimum"),
    ("stalled", request("(x - 500)^2", [0], 20_000, rate=0.5, optimizer="adamw"), "minimum"),
    ("oscillating", request("x^2", [10], 50, rate=1), "minimum"),
    ("oscillating", request("(x^2 - 1)^2", [1.1], 300, rate=0.3), "minimum"),
    ("oscillating", request("x^2", [1], 20, rate=1.895, optimizer="momentum"), "minimum"),
    ("oscillating", request("x^2", [1], 5, rate=100, optimizer="adam"), "minimum"),
    ("oscillating", request("|x|", [1], 200, rate=0.3), "minimum"),
    ("oscillating", request("x^2", [1], 1000, rate=0.07, optimizer="rmsprop"), "minimum"),
    ("oscillating", request("x^4/4 - x^2 + 2x", [0], 40, optimizer="newton"), "minimum"),
    ("diverged", request("x^2", [1], 500, rate=10), "minimum"),
    ("diverged", request("x^2", [10], 10, rate=1.1), "minimum"),
    ("diverged", request("x^2", [10], 10, rate=1.001), "minimum"),
    ("diverged", request("0.1x1^2 + 2x2^2", [-5, -2], 20, rate=0.6), "minimum"),
    ("diverged", request(ROSENBROCK, [-1.2, 1], rate=0.1), "minimum"),
    ("diverged", request("exp(x^2) - exp(x)", [2], rate=1), "minimum"),
    ("diverged", request("sqrt(1 + x^2)", [2], optimizer="newton"), "minimum"),
    ("diverged", request(THOUSANDS, rate=0.01), "minimum"),
    ("diverged", request(LINE, None, 400, rate=0.9, variant="stochastic"), "still_descending"),
    ("unbounded", request("x1^2+x1x2+x2x3+x3^3", [1, 1, 1], 100, rate=0.1), None),
    ("unbounded", request("x^3", [-1], 3, rate=0.01), None),
    ("unbounded", request("x^2 - y^2", [1, 0.1], 50, rate=0.1), None),
    ("unbounded", request("tanh x", [0], 100), None),
    ("unbounded", request("tanh x + y^2", [0, 1], optimizer="lbfgs"), None),
    ("unbounded", request("3x", [0], 10), None),
    ("unbounded", request("2^x", [1]), None),
    ("unbounded", request("2^x", [1], optimizer="newton"), None),
    ("unbounded", request("2^x", [1], optimizer="bfgs"), None),
    ("unbounded", request("2^x", [1], 10, rate=5000), None),
    ("unbounded", request("exp(x) + y^2", [1, 1], 100), None),
    ("unbounded", request("-ln x", [1], {"grad_tol": 0.01}), None),
    ("unbounded", request("-ln x", [1], optimizer="newton"), None),
    ("unbounded", request("-ln x", [1], optimizer="lbfgs"), None),
    ("unbounded", request(SEPARABLE, None, 3000), "minimum"),
    ("unbounded", request(SEPARABLE, optimizer="newton"), "minimum"),
    ("left_domain", request("x - ln x", [3], rate=10), "minimum"),
    ("left_domain", request("x - ln x", [3], optimizer="newton"), "minimum"),
]


def label(case):
    code, body, _ = case
    return f"{code}-{body['problem'].get('formula', 'data')}-{body['method'].get('optimizer', 'gd')}"


@pytest.mark.parametrize(("code", "body", "after"), CASES, ids=map(label, CASES))
def test_verdict_and_cure(code, body, after):
    answer = post(body)
    assert answer.diagnosis.code == code, answer.diagnosis.message
    assert not (code == "unbounded" and answer.stopped_by == "converged")
    if after is None:
        assert answer.diagnosis.cure is None
        return
    mended = cured(answer)
    assert mended.diagnosis.code == after, (answer.diagnosis.cure, mended.diagnosis.message)
    assert mended.final.loss < answer.final.loss or "l2" in answer.diagnosis.cure.patch.get("problem", ())


@pytest.mark.parametrize(
    ("body", "limit"),
    [
        (request("x^2", [1], 500, rate=10), 1),
        (request("x^2 + 10y^2", [3, 1], 9, optimizer="momentum"), 0.19),
        (request("x^2", [1], 9, optimizer={"name": "nesterov", "momentum": 0.5}), 0.75),
        (request(THOUSANDS, rate=0.01), 2.14e-7),
        (request("x^2", [1], 9, optimizer="adam"), None),
        (request("-x^2", [1], 9), None),
    ],
)
def test_stability_limit(body, limit):
    assert post(body).diagnosis.stability_limit == (limit and pytest.approx(limit, rel=2e-3))


def test_messages_point_to_the_cause():
    assert "condition number" in descend(HOUSES, None, 1000).diagnosis.message
    assert "scaling" in descend(THOUSANDS, rate=0.01).diagnosis.message
    assert "separable" in descend(SEPARABLE, None, 100).diagnosis.message
    with speaking("ko"):
        assert "안장점" in descend("x^2 - y^2", [1, 0]).diagnosis.message


@pytest.mark.parametrize("name", ["adam", "rmsprop", "adagrad", "adamax"])
def test_a_dominant_eps_is_named_and_cured(name):
    answer = descend("1e-14(x^2 + 3y^2)", [2, 1], 1000, optimizer=name)
    assert "eps" in answer.diagnosis.message
    assert cured(answer).final.loss < 1e-4 * answer.final.loss
    assert "eps" not in descend("x^2 + 3y^2", [2, 1], 1000, optimizer=name).diagnosis.message


@pytest.mark.parametrize(
    "preset", [preset for preset in catalog().functions if preset.minima], ids=lambda p: p.name
)
@pytest.mark.slow
def test_a_preset_alone_descends(preset):
    answer = post({"problem": {"kind": "function", "preset": preset.name}})
    assert answer.diagnosis.code not in ("diverged", "left_domain", "stalled", "unbounded")
    assert answer.final.loss < answer.trajectory.loss[0]


@pytest.mark.parametrize("seed", range(150))
def test_verdicts_on_random_quadratics_agree_with_linear_algebra(seed):
    draw = np.random.default_rng(seed)
    size, units, height = int(draw.integers(1, 5)), 10 ** draw.uniform(-4, 4), 10 ** draw.uniform(-10, 10)
    curvatures = height * 10 ** draw.uniform(0, 2, size) * draw.choice([1, 1, 1, 1, -1], size)
    axes = np.linalg.qr(draw.normal(size=(size, size)))[0]
    hessian, centre = axes * curvatures @ axes.T, units * draw.normal(size=size)
    formula = " + ".join(
        f"({hessian[i, j] / 2:.17g})(x{i} - ({centre[i]:.17g}))(x{j} - ({centre[j]:.17g}))"
        for i, j in np.ndindex(size, size)
    )
    start = centre + units * draw.normal(size=size)
    bowl = curvatures.min() > 0
    kind = "minimum" if bowl else "maximum" if curvatures.max() < 0 else "saddle"
    assert descend(formula, list(start), optimizer="newton").diagnosis.code == kind

    share, steps = draw.choice([0.01, 0.3, 0.8, 1.3 if bowl else 0.5]), int(draw.choice([5, 300, 20_000]))
    rate = share * 2 / np.abs(curvatures).max()
    code = descend(formula, list(start), steps, rate=rate).diagnosis.code
    if not bowl or share > 1:
        assert code == ("diverged" if bowl else "unbounded")
        return
    error = math.hypot(*(1 - rate * curvatures) ** steps * (axes.T @ (start - centre)) / units)
    assert code in ["minimum"] * (error < 1e-3) + ["still_descending"] * (error > 1e-7)


@pytest.mark.parametrize("seed", range(60))
def test_verdicts_on_random_polynomials_agree_with_their_roots(seed):
    draw = np.random.default_rng(seed)
    polynomial = np.polynomial.Polynomial([*draw.normal(size=6).round(2), 0.3])
    formula = " + ".join(f"({c})x^{power}" for power, c in enumerate(polynomial.coef))
    roots = polynomial.deriv().roots()
    roots = roots[roots.imag == 0].real
    for optimizer in ("gd", "adam", "newton", "lbfgs"):
        answer = descend(formula, "random", int(draw.choice([3, 30, 3000])), seed, optimizer=optimizer)
        end = answer.final.params.item()
        nearest = roots.item(np.abs(roots - end).argmin())
        kind = "minimum" if polynomial.deriv(2)(nearest) > 0 else "maximum"
        allowed = [kind] * (abs(end - nearest) < 1e-3)
        allowed += ["still_descending", "oscillating"] * (abs(end - nearest) > 1e-7)
        assert answer.diagnosis.code in allowed, (optimizer, answer.diagnosis.message)


def test_separable_classes_have_no_minimum_however_the_slope_underflows():
    for seed in range(40):
        x = np.random.default_rng(seed).normal(size=40)
        problem = regression({"x": x, "y": (x > 0.2) * 1.0}, model={"name": "logistic"})
        answer = post(request(problem, stop={"max_steps": 1000, "converged": True}, optimizer="newton"))
        assert answer.diagnosis.code == "unbounded", (seed, answer.diagnosis.message)


@pytest.mark.parametrize("optimizer", ["bfgs", "lbfgs", "conjugate_gradient"])
@pytest.mark.parametrize("seed", range(3))
def test_a_line_search_gives_up_far_along_separable_classes(optimizer, seed):
    x = np.random.default_rng(seed).normal(size=(30, 2))
    problem = regression({"a": x[:, 0], "b": x[:, 1], "y": (x @ [1, 2] > 0) * 1.0}, model="logistic")
    answer = post(request(problem, optimizer=optimizer))
    assert (answer.stopped_by, answer.diagnosis.code) == ("no_progress", "unbounded")
    assert answer.steps < 5_000


@pytest.mark.parametrize("formula", ["sqrt(abs(x)) + y^2", "abs(x)^0.3 + y^2", "cbrt(abs(x)) + x^2 + y^2"])
@pytest.mark.parametrize("optimizer", ["bfgs", "lbfgs"])
def test_a_cusp_is_not_flat_ground(formula, optimizer):
    assert post(request(formula, [0.3, 1], optimizer=optimizer)).diagnosis.code in ("stalled", "minimum")
