import random

import numpy as np
import pytest
import sympy

from descentlab.formula.formula import parse_function
from descentlab.formula.functions import ALL_FUNCTIONS
from descentlab.formula.graph import Graph
from descentlab.formula.tape import assemble
from descentlab.problems.function import FunctionProblem, FunctionSpec
from descentlab.runtime.watch import Watch
from tests.formula import generated


def at(text, *point):
    """The value, the gradient and the Hessian, on which the tapes for models and for functions agree."""
    tape, pairs = parse_function(text).model_tape()
    outputs = tape.evaluate(np.array(point, float)[:, None], lanes=1)[:, 0]
    size = len(point)
    hessian = np.zeros((size, size))
    hessian[pairs[:, 0], pairs[:, 1]] = hessian[pairs[:, 1], pairs[:, 0]] = outputs[size + 1 :]
    problem = FunctionProblem(FunctionSpec(formula=text), Watch())
    np.testing.assert_array_equal(np.append(*problem.gradients(point)), outputs[: size + 1])
    np.testing.assert_allclose(problem.hessian(point), hessian, rtol=1e-12, atol=1e-13)
    return outputs[0], outputs[1 : size + 1], hessian


@pytest.mark.parametrize(
    ("text", "point", "value", "gradient", "hessian"),
    [
        ("2w1^2+3w0^2-6w1-6w0+4w1w0+5", [1, 1], 2, [4, 2], [[6, 4], [4, 4]]),
        ("x1^2+x1x2+x2x3+x3^3", [1, 1, 1], 4, [3, 2, 4], [[2, 1, 0], [1, 0, 1], [0, 1, 6]]),
        ("(x-3)^2", [0], 9, [-6], [[2]]),
        ("x^0+x^1+x^2", [0], 1, [1], [[2]]),
        ("x^20", [-1], 1, [-20], [[380]]),
        ("x^-2", [-2], 0.25, [0.25], [[0.375]]),
        ("x^2.5", [0], 0, [0], [[0]]),
        ("-lnx", [1], 0, [-1], [[1]]),
        ("|x| + relu(x)", [0], 0, [0], [[0]]),
        ("|x| + 3relu(y)", [-2, 2], 8, [-1, 3], [[0, 0], [0, 0]]),
        ("max(x, y) + 3min(x, y)", [1, 2], 5, [3, 1], [[0, 0], [0, 0]]),
        ("max(x, y)", [1, 1], 1, [0.5, 0.5], [[0, 0], [0, 0]]),
        ("sqrt(max(x, 0)) + (-min(0, y))^1.5", [-1, 1], 0, [0, 0], [[0, 0], [0, 0]]),
        ("sqrt(relu(x))", [-1], 0, [0], [[0]]),
        ("f(x, y) = x", [2, 3], 2, [1, 0], [[0, 0], [0, 0]]),
        ("x - x", [2], 0, [0], [[0]]),
        ("(x + y)^2", [1, 2], 9, [6, 6], [[2, 2], [2, 2]]),
    ],
)
def test_by_hand(text, point, value, gradient, hessian):
    found = at(text, *point)
    assert (found[0], found[1].tolist(), found[2].tolist()) == (value, gradient, hessian)


@pytest.mark.parametrize(
    ("text", "x"),
    [
        *[(text, -1) for text in ("0 ln x", "ln x - ln x", "sqrt(x)^2", "e^(ln x)", "(ln x)^0", "1^(ln x)")],
        *[(text, -1) for text in ("min(1, ln x)", "min(ln x, 1)", "max(ln x, 1)", "relu(ln x)", "x^(1/3)")],
        ("x/x", 0),
        ("x x^-1", 0),
    ],
)
def test_the_domain_is_as_written(text, x):
    assert np.isnan(at(text, x)[0])


@pytest.mark.parametrize("x", [1e-120, 0.7, 1e170])
@pytest.mark.parametrize("power", [0.3, -0.2, 0.999999])
def test_a_small_power_keeps_its_curvature_at_any_size(power, x):
    found = at(f"x^({power})", x)
    expected = [power * x**power / x, power * (power - 1) * x**power / x / x]
    np.testing.assert_allclose([found[1].item(), found[2].item()], expected, rtol=1e-12, atol=1e-320)


def test_slopes_keep_their_digits_on_a_plateau():
    assert at("tanh x", 30)[1][0] == pytest.approx(4 * np.exp(-60), rel=1e-14, abs=0)
    assert at("sigmoid x", 50)[1][0] == pytest.approx(np.exp(-50), rel=1e-14, abs=0)
    assert at("softplus x", 1000)[:2] == (1000, 1)


@pytest.mark.parametrize("seed", range(40))
def test_against_sympy(seed):
    generator = random.Random(seed)
    text, built = generated.function(generator, depth=2)
    point = [generator.uniform(-1.5, 1.5) for _ in range(3)]
    gradient = [built.diff(symbol) for symbol in generated.SYMBOLS]
    hessian = [[slope.diff(symbol) for symbol in generated.SYMBOLS] for slope in gradient]
    expected = sympy.lambdify(generated.SYMBOLS, [built, gradient, hessian], "mpmath")(*point)
    for found, true in zip(at(text, *point), expected, strict=True):
        np.testing.assert_allclose(found, np.array(true, float), rtol=1e-10, atol=1e-12, err_msg=text)


def test_deeper_formulas_against_finite_differences():
    generator, step = random.Random(0), 1e-6
    for _ in range(100):
        text, _ = generated.function(generator, depth=3)
        point = np.array([generator.uniform(-1, 1) for _ in range(3)])
        value, gradient, hessian = at(text, *point)
        slack = 1e-6 * (1 + abs(value) + abs(hessian).max())
        for i, move in enumerate(step * np.eye(3)):
            above, below = at(text, *point + move), at(text, *point - move)
            assert gradient[i] == pytest.approx((above[0] - below[0]) / (2 * step), abs=slack), text
            assert hessian[i] == pytest.approx((above[1] - below[1]) / (2 * step), abs=slack), text


def test_a_lane_is_the_same_to_the_bit_however_many_there_are():
    generator = random.Random(1)
    points = np.random.default_rng(1).normal(size=(3, 150)) * np.logspace(-2, 12, 150)
    points[0, :4] = [np.nan, np.inf, 0, -np.inf]
    texts = [generated.function(generator)[0] for _ in range(40)]
    for text in [*texts, "max(x, y) |z| + min(x, z) relu(y) + x^y"]:
        tape = parse_function(text).model_tape().tape
        for lanes in (7, 128):
            np.testing.assert_array_equal(
                tape.evaluate(points, lanes), tape.evaluate(points, 1), err_msg=text
            )


@pytest.mark.parametrize("name", ALL_FUNCTIONS)
def test_the_interpreter_agrees_with_the_value_for_constants(name):
    count = len(ALL_FUNCTIONS[name].slopes)
    graph = Graph(count)
    arguments = np.array([[-3, -0.5, 0, 0.5, 1, 20, 1e15, -1e300], [1, -1, 0, 2, 1, 3, 0, 0]])[:count]
    found = assemble(graph, [[graph.apply(name, *graph.inputs)]]).evaluate(arguments)[0]
    folded = np.array(
        [graph.numbers[graph.apply(name, *map(graph.number, point))] for point in arguments.T.tolist()]
    )
    finite = np.isfinite(folded)
    assert (np.isfinite(found) == finite).all()
    np.testing.assert_allclose(found[finite], folded[finite], rtol=1e-15)


def test_a_gradient_in_fifty_variables_costs_a_few_values():
    squares = "+".join(f"x{i}^2" for i in range(50))
    value, gradient, _ = parse_function(f"exp(-sqrt({squares}))").model_tape().tape.ends
    assert gradient < 3 * value
