import math
import random
from contextlib import suppress

import pytest

from descentlab.formula.formula import parse_function, parse_model
from descentlab.formula.printing import formula_text
from descentlab.formula.scanner import variable_name
from descentlab.formula.typesetting import formula_mathml, gradient_mathml
from descentlab.messages import speaking
from descentlab.messages.errors import InputError

READINGS = {
    "-x^2": "-x^2",
    "x^3^2": "x^(3^2)",
    "2**-x**2": "2^(-x^2)",
    "3xy + 4w1w0 + 2(x+1) + x(y+1)": "3*x*y + 4*w1*w0 + 2*(x + 1) + x*(y + 1)",
    "1/2x": "1/2*x",
    "x[0]^2 + x[1] + x[y] + 2[3]x": "x0^2 + x1 + x*y + 2*3*x",
    "w^2_1 + 3w^{2}_{0}w_1 + θ²₁": "w1^2 + 3*w0^2*w1 + theta1^2",
    "x - -y + +x": "x - (-y) + x",
    "[x+1]{y-1}": "(x + 1)*(y - 1)",
    "2|x| + |x - |y|| + |x||y|": "2*abs(x) + abs(x - abs(y)) + abs(x)*abs(y)",
    "|(2|x|) - 1|": "abs(2*abs(x) - 1)",
    "1e-3x + .5x + 2.x + 2e^x + 2e-x": "1e-3*x + .5*x + 2.*x + 2*e^x + 2*e - x",
    "x sin y": "x*sin(y)",
    "sin 2x + sin x cos y": "sin(2*x) + sin(x)*cos(y)",
    "sin x^2 + sin x/2 + sin x * y": "sin(x^2) + sin(x)/2 + sin(x)*y",
    "sin^2 x + cos²(x) + sin^2 2x + sin(x)^2 y": "sin(x)^2 + cos(x)^2 + sin(2*x)^2 + sin(x)^2*y",
    "sin^-1 x + tan⁻¹ x": "asin(x) + atan(x)",
    "ln ln x + ln|x| + exp -x": "ln(ln(x)) + ln(abs(x)) + exp(-x)",
    "lnx + xsin(x) + sinxcosy + sin2x": "ln(x) + x*sin(x) + sin(x)*cos(y) + sin(2*x)",
    "asin x + sinhx + arctan x": "asin(x) + sinh(x) + atan(x)",
    "log x + log2 x + log10(x) + log_2 x + log₁₀ x": "ln(x) + log2(x) + log10(x) + log2(x) + log10(x)",
    "log_3 x + log 2x": "ln(x)/ln(3) + ln(2*x)",
    "xe^x + xyz + cos(2pix)": "x*e^x + x*y*z + cos(2*pi*x)",
    "xye^(x + y)": "x*y*e^(x + y)",
    "abc + a + b + c": "a*b*c + a + b + c",
    "x² − w₁·π + θ×λ ÷ 2": "x^2 - w1*pi + theta*lambda/2",
    "eˣ + x⁻¹ + ½x + √x + 𝑥 + （x）": "e^x + x^(-1) + 1/2*x + sqrt(x) + x + x",
    "w1 + w_1 + w_{1} + w₁ + θ₀ + theta_0": "w1 + w1 + w1 + w1 + theta0 + theta0",
    "x_1x_2 + w_ix_i + V_max": "x1*x2 + w_i*x_i + V_max",
    r"$\frac{w_{1}^{2}}{2} + \frac12 x + \sqrt{x}y$": "w1^2/2 + 1/2*x + sqrt(x)*y",
    r"\[\left(x+1\right)\cdot\left|y\right|\,\sin\theta\]": "(x + 1)*abs(y)*sin(theta)",
    r"\max\{x, 0\} + \operatorname{relu}(x) + \mathrm{e}^{\varphi}": "max(x, 0) + relu(x) + e^phi",
    r"\sqrt[3]{x} + \sqrt[4]{x} + sqrt[x]": "cbrt(x) + x^(1/4) + sqrt(x)",
    "x +\n  y": "x + y",
}


@pytest.mark.parametrize(("text", "spelt_out"), READINGS.items())
def test_notation(text, spelt_out):
    assert formula_text(parse_function(text)) == spelt_out


@pytest.mark.parametrize(
    ("text", "point", "value"),
    [
        ("-x^2", [3], -9),
        ("2^3^2 + x", [0], 512),
        (r"\(f(x) = -lnx\)", [2], -math.log(2)),
        ("x_{1}(sin(x_{1}x_{2})) + x_{2}^{2}", [1, 2], math.sin(2) + 4),
        ("log10(x) + log2(y) + 2^z", [1000, 8, 3], 14),
        (r"\sqrt[3]{x}", [-8], -2),
    ],
)
def test_values(text, point, value):
    assert parse_function(text).values(point)[0] == pytest.approx(value, rel=1e-15)


@pytest.mark.parametrize(
    ("text", "parameters"),
    [
        ("w10 + w2 + w0 + w1", "w0 w1 w2 w10"),
        ("beta*x + E", "beta E x"),
        ("I + lambda + e + pi", "I lambda"),
        ("E(w1, w0) = w0 + w1", "w1 w0"),
        (r"\mathcal{L}\left(w_{1}, w_{0}\right) := w0 + w1", "w1 w0"),
        ("cost(y, x) = x", "y x"),
        ("J(θ) = θ1 + θ0", "theta0 theta1"),
        ("y = x^2", "x"),
        ("z = f(y, x) = xy", "y x"),
        ("f(a, b, c) = abc", "a b c"),
        ("f(e) = e^2", "e"),
    ],
)
def test_parameters(text, parameters):
    assert parse_function(text).parameters == tuple(parameters.split())


@pytest.mark.parametrize(
    ("text", "key", "position", "length", "suggestion"),
    [
        ("", "empty", 0, 0, None),
        ("x^2 +", "unfinished", 4, 1, None),
        ("x + * y", "missing_operand", 4, 1, None),
        ("1 000 x", "missing_operator", 2, 3, None),
        ("x1.5", "missing_operator", 2, 2, None),
        ("2(x + 1", "unclosed", 1, 1, ")"),
        ("[x + 1)", "unclosed", 0, 1, "]"),
        ("x + 1)", "unopened", 5, 1, None),
        ("1,5x", "comma", 1, 1, None),
        ("x² + sinn(x)", "misspelt", 5, 4, "sin"),
        ("sqr(x)", "misspelt", 0, 3, "sqrt"),
        ("Ln(x)", "misspelt", 0, 2, "ln"),
        ("exp2(x)", "misspelt", 0, 4, "exp"),
        ("exp2(x)", "misspelt", 0, 4, "exp"),
        ("lamda x", "misspelt", 0, 5, "lambda"),
        ("spin + x", "misspelt", 0, 4, "sin"),
        (r"\farc{x}{2}", "misspelt", 0, 5, "frac"),
        ("2 weight", "unknown_word", 2, 6, None),
        ("abc + a + b", "misspelt", 0, 3, "abs"),
        ("x + size^2", "unknown_word", 4, 4, None),
        ("x + 키", "unknown_word", 4, 1, None),
        ("x!", "character", 1, 1, None),
        ("x + \ud800", "character", 4, 1, None),
        ('__import__("os")', "index", 0, 1, None),
        ("x^2 + y^2 = 1", "equation", 10, 1, None),
        ("f(x) = a x", "not_in_head", 7, 1, None),
        ("f(x, x) = x", "head_repeats", 5, 1, None),
        ("f(2) = x", "head_variables", 2, 1, None),
        ("max(x)", "two_arguments", 0, 3, None),
        ("sin(x, y)", "one_argument", 0, 3, None),
        ("ln^-1 x", "inverse", 0, 2, None),
        (r"\frac{x}", "fraction", 0, 5, None),
        ("2 + 3", "no_variable", 0, 5, None),
        ("1e999 x", "number_range", 0, 5, None),
        ("1e-999 x", "number_range", 0, 6, None),
        ("9^9^9 + x", "overflow", 0, 5, None),
        ("x + ln(-1)", "not_positive", 4, 6, None),
        ("x/(1 - 1)", "zero_divisor", 3, 5, None),
        ("`area` x", "no_columns", 0, 6, None),
    ],
    ids=ascii,
)
def test_errors_point_at_the_fault(text, key, position, length, suggestion):
    with pytest.raises(InputError) as caught:
        parse_function(text)
    error = caught.value
    assert (error.key, error.loc) == (f"formula.{key}", ("problem", "formula"))
    assert (error.arguments["position"], error.arguments["length"]) == (position, length)
    assert error.arguments.get("suggestion") == suggestion
    with speaking("ko"):
        korean = str(error).encode()
    assert str(error).encode() != korean


@pytest.mark.parametrize(
    ("text", "key"),
    [
        ("(" * 20_000 + "x" + ")" * 20_000, "too_long"),
        ("(" * 101 + "x" + ")" * 101, "too_deep"),
        ("x^" * 2000 + "x", "too_deep"),
        ("sin " * 1000 + "x", "too_deep"),
        (r"\frac{" * 800, "too_deep"),
        ("+".join(f"w{i}" for i in range(51)), "too_many"),
    ],
    ids=lambda text: text[:10],
)
def test_limits(text, key):
    with pytest.raises(InputError) as caught:
        parse_function(text)
    assert caught.value.key == f"formula.{key}"


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("+".join("x" * 2500), 2500),
        ("*".join("x" * 2500), 1),
        ("-" * 4998 + "x", 1),
        ("(" * 100 + "x" + ")" * 100, 1),
        ("abs(2-1/-" * 100 + "x" + ")" * 100, 1 + math.sqrt(2)),
    ],
    ids=["sum", "product", "signs", "brackets", "calls"],
)
def test_the_longest_and_deepest_formulas_work(text, value):
    formula = parse_function(text)
    assert formula.values([1])[0] == pytest.approx(value)
    assert formula.model_tape().tape.ends[0] > 0
    assert len(formula_mathml(formula) + gradient_mathml(formula)[0]) < 100_000


def test_other_spellings_of_a_name():
    assert [variable_name(text) for text in ("w_1", "w_{1}", "w₁", "θ")] == ["w1", "w1", "w1", "theta"]
    assert not any(variable_name(text) for text in ("", "xy", "pi", "weight", "x + 1"))


PIECES = [
    *"xyeθ012+-*/^^(())[]{}|,=_²₁`$\\½;",
    *("w1", "pi", ".5", "1e308", "sin", "ln", "sqrt", "max", "log", "abs", "f(x)=", "y=", "area"),
    *(r"\frac", r"\left", r"\right", r"\sqrt", r"{\displaystyle ", r"\sim "),
    *("~", "\n", "#", "T", "'", "np.", ".pow", ".exp()", "(1)", "Km", "return ", "lambda x:", "@(x)", "<-"),
]


def test_any_text_is_read_or_refused():
    generator, accepted = random.Random(0), 0
    for _ in range(6000):
        text = generator.choice(["", " "]).join(generator.choices(PIECES, k=generator.randint(1, 7)))
        with suppress(InputError):
            formula = parse_function(text) if generator.random() < 0.5 else parse_model(text, ["area", "y"])
            assert len(gradient_mathml(formula)) == len(formula.parameters)
            assert formula.model_tape().tape.inputs == len(formula.inputs)
            accepted += 1
    assert accepted > 100
