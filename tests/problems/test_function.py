import numpy as np
import pytest
from scipy.optimize import rosen, rosen_der, rosen_hess

from descentlab.messages.errors import InputError
from descentlab.problems.evaluation import evaluate_once
from descentlab.problems.function import FunctionProblem, FunctionSpec
from descentlab.problems.objective import GRADIENT, HESSIAN, LOSS
from descentlab.runtime.watch import Watch


def problem(formula=None, **spec):
    return FunctionProblem(FunctionSpec(formula=formula, **spec), Watch())


def test_rosenbrock_in_fifty_variables_against_scipy():
    chain = problem("+".join(f"100(x{i + 1} - x{i}^2)^2 + (1 - x{i})^2" for i in range(49)))
    points = np.random.default_rng(0).normal(size=(300, 50))
    losses, gradients = chain.gradients(points)
    np.testing.assert_allclose(losses, rosen(points.T), rtol=1e-13)
    np.testing.assert_allclose(gradients, [rosen_der(point) for point in points], rtol=1e-10)
    np.testing.assert_allclose(chain.hessian(points[0]), rosen_hess(points[0]), rtol=1e-12)
    assert (chain.losses(points) == losses).all()


def test_each_request_writes_its_own_outputs_only():
    probe = problem("x^3 + 2y").probe(3)
    probe.w[:] = [[1, 2, 3], [0, 0, 1]]
    probe.loss[:], probe.gradient[:], probe.curvature[:], probe.lane = -7, -7, -7, 2
    evaluate_once(probe, HESSIAN)
    assert probe.curvature[:2, :2].tolist() == [[18, 0], [0, 0]]
    assert (probe.loss == -7).all()
    evaluate_once(probe, LOSS)
    assert probe.loss.tolist() == [1, 8, 29]
    assert (probe.gradient == -7).all()
    for _ in range(2):
        evaluate_once(probe, GRADIENT)
        assert probe.gradient.tolist() == [[3, 12, 27], [2, 2, 2]]
        assert probe.w.tolist() == [[1, 2, 3], [0, 0, 1]]
        probe.gradient[:] += 1  # As noise does.


@pytest.mark.parametrize(
    ("formula", "quadratic", "smooth", "convex"),
    [
        ("2w1^2+3w0^2-6w1-6w0+4w1w0+5", True, True, True),
        ("x^2 + 2xy + y^2", True, True, True),
        ("(x + 3y)^2/7 + sin(1) x", True, True, True),
        ("x^2 - 1e-20y^2", True, True, False),
        ("x^2 + 1e-9xy", True, True, False),
        ("x - y", True, True, True),
        ("x^3/x", False, True, False),
        ("x^2 + 0 ln x", False, True, False),
        ("2^x + 0.5^y", False, True, True),
        ("-ln x - sqrt(y) + x^-0.5", False, False, True),
        ("(x^2 + y^2)^0.3", False, False, False),
        ("x^20 - ln x", False, True, True),
        ("x^4 + (x^2 + y^2)^2 + exp(x^2) + softplus(-y)", False, True, True),
        ("|x| + max(x, y^2) - min(x, 1) + relu(x)^3", False, False, True),
        *[
            (text, False, True, False)
            for text in ("x^3", "1/x", "x^-2", "(x^2 - 1)^2", "exp(-x^2)", "-ln(x^2)")
        ],
        ("|x^2 - 1|", False, False, False),
        ("sqrt(1 + x^2 + y^4)", False, True, False),
        ("(x^2 + 2)^0.3 + sqrt(e^x)", False, True, False),
        ("sqrt(1 + x)", False, False, False),
        ("sqrt|x|", False, False, False),
    ],
)
def test_what_is_known_of_a_function(formula, quadratic, smooth, convex):
    found = problem(formula)
    assert (found.quadratic, found.smooth, found.convex) == (quadratic, smooth, convex)


@pytest.mark.parametrize(
    ("formula", "point", "words"),
    [
        ("sqrt(x^2+y^2)", [0, 0], "“sqrt(x^2+y^2)” at position 1 has no finite derivative"),
        ("-ln x", [-1], "“ln x” at position 2 takes the logarithm of -1"),
        ("1 + sqrt(x - 3)", [1], "square root of the negative number -2"),
        ("y/(x - 1)", [1, 1], "divisor “x - 1”"),
        ("x^-1", [0], "0 to a negative power"),
        ("x^0.3", [-1], "negative base -1"),
        ("x^0.3", [0], "no finite derivative"),
        ("x^y", [-1, 2], "negative base -1"),
        ("asin x", [2], "between -1 and 1"),
        ("acos x", [1], "no finite derivative"),
        ("x + exp(x)", [1000], "“exp(x)” at position 5 overflows"),
        ("1e300 sin(1e300 x)", [1], "overflow"),
    ],
)
def test_why_undefined_names_the_operation(formula, point, words):
    function = problem(formula)
    losses, gradients = function.gradients([point])
    assert not np.isfinite([*losses, *gradients[0]]).all()
    assert words in function.why_undefined(np.array(point, float))


@pytest.mark.parametrize(
    "formula",
    [
        "ln(x - 10)",
        "sqrt(1 - (x + 500)^2)",
        "ln(x - 100) + ln(-y - 100)",
        "asin(1000x)",
        "+".join(f"ln x{i}" for i in range(50)),
    ],
    ids=lambda text: text[:20],
)
def test_a_random_start_finds_the_domain(formula):
    function = problem(formula)
    starts = [function.random_start(np.random.default_rng(seed)) for seed in (0, 1, 2, 0)]
    assert np.isfinite(function.losses(starts)).all()
    assert (starts[0] == starts[3]).all()
    assert (starts[0] != starts[1]).all()


def test_random_starts_fill_the_usual_square_or_the_view():
    generator = np.random.default_rng(0)
    for function, low, high in [
        (problem("x^4 + y"), -2, 2),
        (problem(preset="rosenbrock"), [-2, -1], [2, 3]),
    ]:
        starts = np.array([function.random_start(generator) for _ in range(300)])
        np.testing.assert_allclose(starts.min(axis=0), low, atol=0.1)
        np.testing.assert_allclose(starts.max(axis=0), high, atol=0.1)


@pytest.mark.parametrize(
    ("spec", "words"),
    [({}, "either"), ({"formula": "x", "preset": "bowl"}, "either"), ({"preset": "rosenbrok"}, "rosenbrock")],
)
def test_a_function_is_a_formula_or_a_known_preset(spec, words):
    with pytest.raises(InputError, match=words):
        problem(**spec)
