import random
from types import SimpleNamespace
from xml.etree import ElementTree

import numpy as np
import pytest

from descentlab.formula.algebra import gradient_trees
from descentlab.formula.display import shown_gradient
from descentlab.formula.formula import Formula, parse_function, parse_model
from descentlab.formula.printing import formula_text, torch_expression
from descentlab.formula.reading import Reading
from descentlab.formula.typesetting import formula_mathml, gradient_mathml, name_mathml
from tests.formula import generated

POINTS = np.random.default_rng(0).uniform(-1, 1, (3, 5))
FORMULAS = [parse_function(generated.function(random.Random(seed))[0]) for seed in range(60)]
_SHAPES = {
    "msup": "{}^[{}]",
    "msub": "{}_{}",
    "msubsup": "{}_{}^[{}]",
    "mfrac": "[{}]/[{}]",
    "msqrt": "√[{}]",
    "mspace": " ",
}


def outline(markup):
    """What the MathML shows, with square brackets for its layout."""

    def show(element):
        parts = [show(child) for child in element]
        return (
            _SHAPES[element.tag].format(*parts) if element.tag in _SHAPES else element.text or "".join(parts)
        )

    return show(ElementTree.fromstring(markup))


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("2w1^2 - 6θ0", "2w_1^[2]−6θ_0"),
        ("1/2x", "[1]/[2]x"),
        ("(x+1)/(2y)/z", "[x+1]/[2yz]"),
        ("2*3x*4", "2·3x·4"),
        ("2(1/x)", "2·[1]/[x]"),
        ("(-x)^2 - (x - y) - -x", "(−x)^[2]−(x−y)−(−x)"),
        ("x*-y + (x^2)^3 + (2x)^2", "x(−y)+(x^[2])^[3]+(2x)^[2]"),
        ("x sin^2 y + ln(x)^2", "x sin^[2](y)+(ln(x))^[2]"),
        ("|x| + sqrt(x) + log2 x + asin x", "|x|+√[x]+log_2(x)+arcsin(x)"),
        ("1.50e-3x + .5 + 100", "1.5×10^[−3]x+0.5+100"),
        ("e^(-pi x)", "e^[−πx]"),
    ],
)
def test_typesetting(text, shown):
    assert outline(formula_mathml(parse_function(text))) == shown


@pytest.mark.parametrize(
    ("text", "gradient"),
    [
        ("2w1^2+3w0^2-6w1-6w0+4w1w0+5", ["6*w0 + 4*w1 - 6", "4*w1 + 4*w0 - 6"]),
        ("(1 - x)^2 + 100(y - x^2)^2", ["-2*(1 - x) - 400*x*(y - x^2)", "200*(y - x^2)"]),
        ("x1 sin(x1x2)+x2^2", ["sin(x1*x2) + x1*x2*cos(x1*x2)", "x1^2*cos(x1*x2) + 2*x2"]),
        ("0.1x^2 + y^3/3", ["0.2*x", "y^2"]),
        ("sqrt(1 + x^2)", ["x/sqrt(1 + x^2)"]),
        ("-ln x + 2^y + e^(2z)", ["-1/x", "2^y*ln(2)", "2*e^(2*z)"]),
        ("f(x, y) = |x|", ["sign(x)", "0"]),
    ],
)
def test_gradients_read_as_in_a_textbook(text, gradient):
    trees = shown_gradient(parse_function(text))
    assert [formula_text(SimpleNamespace(tree=tree, features=())) for tree in trees] == gradient


def test_the_gradient_that_is_shown_is_the_one_that_is_used():
    for formula in [*FORMULAS, parse_function("max(x, y, z) min(x, -y) + |x| relu(z)")]:
        used = formula.model_tape().tape.evaluate(POINTS)[1:4]
        for tree, slope in zip(gradient_trees(formula.tree, formula.parameters), used, strict=True):
            shown = Formula(formula.source, Reading(tree, formula.parameters)).values(POINTS)
            np.testing.assert_allclose(shown, slope, rtol=1e-9, atol=1e-11, err_msg=formula.text)


def test_plain_text_reads_back_as_the_same_function():
    for formula in FORMULAS:
        again = parse_function(f"f(x, y, z) = {formula_text(formula)}")
        np.testing.assert_array_equal(again.values(POINTS), formula.values(POINTS))


def test_fitted_numbers_take_the_place_of_parameters():
    model = parse_model("a - b `Mass (g)` + c exp(-d x)", ["Mass (g)", "x"])
    values = {"a": 1.23456789, "b": -2e-7, "c": -3.0, "d": -0.25}
    assert formula_text(model, values) == "1.23457 + 2e-07*`Mass (g)` - 3*exp(0.25*x)"
    assert outline(formula_mathml(model, values)) == "1.23457+2×10^[−7]·Mass (g)−3 exp(0.25x)"


def test_a_column_name_stays_text():
    name = "<a href=x>%{y}&</a>"
    model = parse_model(f"a `{name}`^2", [name])
    for markup in (formula_mathml(model), gradient_mathml(model)[0], name_mathml(name)):
        assert name in outline(markup)
    assert torch_expression(model, {"a": "w[0]", name: "X[:, 0]"}) == "w[0]*X[:, 0]**2"


def test_a_huge_gradient_is_cut_short():
    formula = parse_function("".join(f"sin(x{i % 50}+{i})" for i in range(400)))
    gradient = gradient_mathml(formula)
    assert len(gradient) == 50
    assert all("…" in outline(markup) for markup in gradient)
    assert sum(map(len, gradient)) < 300_000


def test_the_python_expression_computes_the_formula():
    """NumPy stands in for PyTorch, whose names for these functions are the same."""
    functional = SimpleNamespace(softplus=lambda u, threshold: np.logaddexp(0, u))
    extra = {
        "tensor": np.array,
        "sigmoid": lambda u: 1 / (1 + np.exp(-u)),
        "nn": SimpleNamespace(functional=functional),
    }
    torch = SimpleNamespace(**vars(np) | extra)
    for formula in FORMULAS:
        code = torch_expression(formula, {"x": "w[0]", "y": "w[1]", "z": "w[2]"})
        np.testing.assert_allclose(
            eval(code, {"torch": torch, "w": POINTS}), formula.values(POINTS), atol=1e-12
        )


@pytest.mark.parametrize(
    "text", ["|x| + relu(y)", "max(x, y, 0)", "min(x, 2y)", "softplus(x + 25) + cbrt(y - 8) ln 2"]
)
@pytest.mark.slow
def test_pytorch_has_the_same_slopes_at_kinks(text):
    torch = pytest.importorskip("torch")
    formula, w = parse_function(text), torch.zeros(2, dtype=torch.float64, requires_grad=True)
    value = eval(torch_expression(formula, {"x": "w[0]", "y": "w[1]"}), {"torch": torch, "w": w})
    value.backward()
    ours = formula.model_tape().tape.evaluate(np.zeros((2, 1)))[:3, 0]
    np.testing.assert_allclose([value.item(), *w.grad], ours, rtol=1e-14)
