import math
import random

import numpy as np
import pytest
from scipy.optimize import rosen, rosen_der

import descentlab
from descentlab.formula.formula import parse_function, parse_model
from descentlab.formula.printing import formula_text
from descentlab.messages.errors import InputError
from descentlab.operations.context import Context
from descentlab.operations.formulas.echo import echo_formula
from descentlab.operations.formulas.models import FormulaRequest
from tests.descents import STORE, descend, function, post, regression


def echo(formula, **fields):
    return echo_formula(FormulaRequest(formula=formula, **fields), Context(STORE))


@pytest.mark.parametrize(
    ("typed", "constants", "meant"),
    [
        (r"\sum_{i=1}^{3} (x_i - i)^2", {}, "(x1 - 1)^2 + (x2 - 2)^2 + (x3 - 3)^2"),
        (r"f(x) = \sum\limits_{i=1}^n ix_i^2", {"n": 2}, "1*x1^2 + 2*x2^2"),
        (r"\sum_{i=1}^2 x_ix_{i+1} + 1", {}, "(x1*x2 + x2*x3) + 1"),
        (r"\sum_{i=1}^2 x^2_i/2", {}, "x1^2/2 + x2^2/2"),
        (r"\sum_{i=1}^2 (\sum_{j=1}^i x_j)^2", {}, "x1^2 + (x1 + x2)^2"),
        (r"x_n + \sum_{i=1}^{n-1} x_{2i-1}", {"n": 3}, "x3 + (x1 + x3)"),
        (r"\prod_{k=1}^{2} \cos(kx)", {}, "cos(1*x)*cos(2*x)"),
        (r"\sum_{i=1}^2 i(i+1)x_i", {}, "1*(1 + 1)*x1 + 2*(2 + 1)*x2"),
        (r"\sum_{i=1}^2 x(x-i)", {}, "x*(x - 1) + x*(x - 2)"),
        (r"\sum_{i=2}^2 (x(i) - x(1))", {}, "x2 - x1"),
        (r"y + \sum_{i=1}^0 x_i + \prod_{i=1}^0 x_i", {}, "y + 0 + 1"),
        ("sum_{i=0}^{1} x[i]**2", {}, "x0^2 + x1^2"),
        ("∑ᵢ₌₁² xᵢ²", {}, "x1^2 + x2^2"),
        ("f(x, y) = x^2 + k y^2", {"k": -2}, "x^2 - 2*y^2"),
        ("x^k + mass θ", {"mass": 0.5, "θ": 3, "k": -1}, "x^(-1) + 0.5*3"),
        ("k^2 x + e", {"k": -3, "e": 5}, "(-3)^2*x + 5"),
        (r"\lfloor x/2 \rfloor + mod(x, 2) + \operatorname{sgn}(x)", {}, "floor(x/2) + mod(x, 2) + sign(x)"),
    ],
)
def test_what_is_read(typed, constants, meant):
    assert formula_text(parse_function(typed, constants=constants)) == meant


@pytest.mark.parametrize(
    ("typed", "constants", "key"),
    [
        (r"\sum_{i=1}^3 x_i^2 + x_i", {}, "outside_its_sum"),
        (r"\sum_i x_i", {}, "series"),
        (r"\sum_{i=1} x_i", {}, "series"),
        (r"\sum_{i=1}^n x_i", {}, "count_unknown"),
        (r"\sum_{i=1}^n x_i", {"n": 2.5}, "not_whole"),
        (r"\sum_{i=1}^n x_i", {"n": 51}, "too_many"),
        (r"\sum_{i=1}^2 \sum_{j=1}^2 a_{ij}", {}, "two_indices"),
        (r"\sum_{i=1}^2 \sum_{i=1}^2 x_i", {}, "counter_in_use"),
        (r"\sum_{i=0}^2 x_{i-1}", {}, "index_below_zero"),
        (r"\sum_{i=1}^{1e9} \sum_{j=1}^0 x", {}, "too_many_terms"),
        ("f(x) = k x^2", {}, "not_in_head"),
        ("k x^2", {"K": 1}, "unused_constant"),
        ("θ x^2", {"θ": 1, "theta": 2}, "constant_twice"),
        ("x/k", {"k": 0}, "zero_divisor"),
        ("mod(x, 0)", {}, "mod_zero"),
        ("mod(x)", {}, "exactly_two"),
    ],
)
def test_what_is_refused(typed, constants, key):
    with pytest.raises(InputError) as refusal:
        parse_function(typed, constants=constants)
    assert refusal.value.key == f"formula.{key}"


def test_rosenbrock_as_a_sum_is_scipys():
    text = r"f(x) = \sum_{i=1}^{n-1} [b(x_{i+1} - x_i^2)^2 + (1 - x_i)^2]"
    point = np.random.default_rng(1).normal(size=50)
    found = parse_function(text, constants={"n": 50, "b": 100}).value_and_gradient(point)
    np.testing.assert_allclose(found, [rosen(point), *rosen_der(point)], rtol=1e-12)


def test_random_sums_equal_pythons():
    draw = random.Random(5)
    terms = ["x[i]", "x[i+1]", "x[n]", "i", "n", "x[2*i]"]
    for _ in range(100):
        term = "(" + draw.choice("+-*").join(draw.choices(terms, k=3)) + ")"
        (name, gather), n, first = (
            draw.choice([("sum", sum), ("prod", math.prod)]),
            draw.randint(1, 5),
            draw.randint(0, 2),
        )
        formula = parse_function(rf"x[0] + \{name}_{{i={first}}}^{{n}} {term}", constants={"n": n})
        x = [draw.uniform(-2, 2) for _ in range(11)]
        expected = x[0] + gather(eval(term, {"x": x, "i": i, "n": n}) for i in range(first, n + 1))
        assert formula.values([x[int(each[1:])] for each in formula.parameters]) == pytest.approx(expected)


def test_any_mixture_is_read_or_refused():
    draw = random.Random(6)
    typed = r"\sum_{i=1}^ \prod_{j=i}^{n} ∑_{i= x x_i x_{i+ x[ x( i j n 2 } ) ] ^ + = ⌊ ⌋ _{ ,"
    pieces = typed.split()
    read = 0
    for _ in range(3000):
        try:
            read += bool(echo("".join(draw.choices(pieces, k=draw.randint(1, 7))), defaults={}).parameters)
        except InputError as refusal:
            assert refusal.key.startswith("formula.")
    assert read > 100


def test_each_value_of_a_constant_gives_its_own_run():
    for k in (10, 2, 10):
        answer = descend(function("x^2 + k y^2") | {"constants": {"k": k}}, [1, 1], 1, rate=0.01)
        assert answer.parameters == ["x", "y"]
        assert answer.final.params.tolist() == [0.98, 1 - 0.02 * k]
        assert post(answer.request.model_dump()).final.loss == answer.final.loss


def test_a_variable_of_a_preset_can_be_held():
    answer = descend({"kind": "function", "preset": "rosenbrock", "constants": {"x": 2}})
    assert (answer.parameters, answer.final.params.tolist()) == (["y"], [pytest.approx(4)])


def test_a_model_holds_its_constants():
    x = np.linspace(0, 2, 20)
    for k in (2, 1):
        model = {"name": "formula", "formula": "floor + a exp(-k x)"}
        answer = descend(regression({"x": x, "y": 1 + 3 * np.exp(-2 * x)}, model=model, constants={"k": k}))
        exact = np.linalg.lstsq(np.column_stack([np.exp(-k * x), x**0]), 1 + 3 * np.exp(-2 * x))[0]
        assert answer.parameters == ["a", "floor"]
        np.testing.assert_allclose(answer.final.params, exact, rtol=1e-6)
    with pytest.raises(InputError, match="Only a model that is a formula"):
        descend(regression({"x": x, "y": x}, constants={"k": 1}))


def test_a_sum_in_a_model_finds_its_columns():
    formula = parse_model(r"y = b + \sum_{i=1}^{2} w_i x_i", ["x_1", "x_2", "i", "y"])
    assert (formula.parameters, formula.features) == (("b", "w1", "w2"), ("x_1", "x_2"))


def test_the_echo_finds_what_must_be_constant():
    answer = echo(r"f(x, y) = y + k \sum_{i=1}^n x_i^2 + c", constants={"y": 2, "z": 1}, defaults={"c": 7})
    assert answer.constants == {"n": 3, "c": 7, "k": 1, "y": 2}
    assert (answer.parameters, answer.required, answer.counts) == (["x1", "x2", "x3"], ["n", "c", "k"], ["n"])
    assert "<mi>k</mi>" in answer.mathml and "<mi>k</mi>" in answer.gradient_mathml[0]


def test_python_takes_constants():
    result = descentlab.run("x^2 + k y^2", constants={"k": 3}, start=[1, 1], learning_rate=0.1, max_steps=1)
    assert result.final.params.tolist() == pytest.approx([0.8, 0.4])


@pytest.mark.parametrize(
    ("formula", "code"),
    [
        ("x^2 + floor(x)", "flat"),
        ("x^2 + sign(x)", "flat"),
        ("x^2 - sign(x)", "minimum"),
        ("mod(x, 3)^2", "minimum"),
    ],
)
def test_the_upper_edge_of_a_jump_is_no_minimum(formula, code):
    assert descend(formula, [0.5], rate=0.1).diagnosis.code == code


def test_a_slope_that_overflows_on_level_ground_is_no_escape():
    answer = descend("x^2 + x/|x|", [0.5], 50_000, rate=0.1)
    assert (answer.stopped_by, answer.final.loss, answer.diagnosis.code) == ("non_finite", 1, "flat")
