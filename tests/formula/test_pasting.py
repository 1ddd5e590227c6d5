"""Formulas as people paste them: each is read as it was meant, or refused with the fix."""

import pytest

from descentlab.formula.formula import parse_function, parse_model
from descentlab.formula.printing import formula_text
from descentlab.messages.errors import InputError
from tests.descents import descend, regression


def parsed(text, columns):
    return parse_model(text, columns.split()) if columns else parse_function(text)


@pytest.mark.parametrize(
    ("text", "spelt_out"),
    [
        ("np.exp(x) + x**2", "exp(x) + x^2"),
        ("return x**2  # a = 1", "x^2"),
        ('import numpy as np\ndef f(w: np.ndarray) -> float:\n  """Doc."""\n  return w[0]**2', "w0^2"),
        ("f = lambda y, x: np.sin(x)*math.pi + np.e**y", "sin(x)*pi + e^y"),
        ("loss = (x - 1).pow(2) + y.abs().sqrt() + torch.square(x)", "(x - 1)^2 + sqrt(abs(y)) + x^2"),
        ("torch.nn.functional.relu(x) + np.maximum(0, x) + np.power(x, 3)", "relu(x) + max(0, x) + x^3"),
        ("Math.pow(x, 2) + Math.PI", "x^2 + pi"),
        ("x[:, 0]**2 + x[..., 1]", "x0^2 + x1"),
        ("x.^2 + 3*y.^2;", "x^2 + 3*y^2"),
        ("y = x./(1 + x).*x; % a comment", "x/(1 + x)*x"),
        ("f = @(x) 100*(x(2) - x(1).^2).^2;", "100*(x2 - x1^2)^2"),
        ("function y = f(x)\n  y = x(1)^2 + x(2)^2;\nend", "x1^2 + x2^2"),
        ("x^2 + x(2)", "x^2 + x*2"),
        ("f <- function(x) {\n  return((x[1] - 1)^2 + x[2]^2)\n}", "(x1 - 1)^2 + x2^2"),
        (r"f\left(x,y\right)=\operatorname{abs}\left(x\right)+\ y^{2}", "abs(x) + y^2"),
        (r"{\displaystyle f(x,y)=x^{2}+3y^{2}}", "x^2 + 3*y^2"),
        (r"f ( x , y ) = x 2 + 3 y 2 {\displaystyle f(x,y)=x^{2}+3y^{2}.\quad }", "x^2 + 3*y^2"),
        (r"{\displaystyle f({\boldsymbol {x}})=x_{1}^{2}+{\frac {x_{2}}{6}}\,,}", "x1^2 + x2/6"),
        (r"{\displaystyle {\begin{aligned}f(x,y)&=x^{2}\\&+y^{2}\end{aligned}}}", "x^2 + y^2"),
        (r"{\displaystyle x}+{y}", "x + y"),
        (r"\begin{equation} \min_{x} f(x) = x^2 \label{eq:1} \end{equation}", "x^2"),
        (r"x \mapsto x^2", "x^2"),
        ("a~x^2", "a*x^2"),
        ("x1 x2 + x3", "x1*x2 + x3"),
        ("x2^2 + x3^2", "x2^2 + x3^2"),
        ("f(x2) = x2 + (x2 + 1)2^x2", "x2 + (x2 + 1)*2^x2"),
        ("e^T x + x^T", "e^T*x + x^T"),
        ("||x| - 1| + |x||y||z|", "abs(abs(x) - 1) + abs(x)*abs(y)*abs(z)"),
    ],
)
def test_functions(text, spelt_out):
    assert formula_text(parse_function(text)) == spelt_out


def test_a_signature_orders_the_parameters():
    assert parse_function("def f(y, x): return x - y").parameters == ("y", "x")


def test_matlabs_entries_are_variables_of_their_own():
    assert descend("(x(1)-3)^2 + (x(2)+1)^2").final.params == pytest.approx([3, -1], abs=1e-5)


@pytest.mark.parametrize(
    ("text", "columns", "parameters", "target"),
    [
        ("y ~ a*x + b", "x y z", "a b", "y"),
        ("y ≈ a*x + b", "x y z", "a b", "y"),
        ("log(y)~a + b*I(x^2)", "x y z", "a b", "y"),
        (r"y_{1}\sim mx_{1}+b", "x1 y1", "b m", "y1"),
        ("y = a~x + b", "x y", "a b", "y"),
        ("return = a + b*market", "return market", "a b", "return"),
        ("a x + b = y", "x y", "a b", "y"),
        ("a x + b = y", "x price", "a b", None),
        ("mx = price", "x price", "m", "price"),
        ("a(x + b) = ln(price)", "x price", "a b", "price"),
        ("$VmaxS/(Km+S) = v$", "S v", "Km Vmax", "v"),
        ("VmaxS/(Km+S)", "S v", "Km Vmax", None),
        ("Bmaxconc^n/(Kd + conc^n)", "conc y", "Bmax Kd n", None),
        ("V*x/(Km+x)", "x y", "Km V", None),
        ("Vmax*x/(K+x)", "x y", "K Vmax", None),
        ("Vmax x^n/(Kd^n + x^n)", "x y", "Kd n Vmax", None),
        ("Vmax(1 - exp(-kx))", "x y", "k Vmax", None),
        (r"v={\frac {V_{\max }S}{K_{\mathrm {m} }+S}}", "v S", "K_m V_max", "v"),
        ("E ~ Emax*C/(EC50 + C)", "C E", "EC50 Emax", "E"),
        ("min + (max - min)/(1 + exp((xmid - x)/scal))", "x y", "max min scal xmid", None),
        ("A exp(-(x - xc)^2)", "x y", "A xc", None),
        ("slope*x + intercept", "x y", "intercept slope", None),
        ("ax + b", "x y", "a b", None),
        ("a + xb", "x y", "a b", None),
        ("ax^2 + bxy + ab", "x y z", "a b", None),
        ("ab^x + ce^(-kx)", "x y", "a b c k", None),
        ("amax(x, 0) + bsinx", "x y", "a b", None),
        ("def func(x, b, a):\n return a*np.e*np.exp(-b*x)", "x y", "b a", None),
        ("@(b,x) b(1)*exp(-b(2)*x)", "x y", "b1 b2", None),
    ],
)
def test_models(text, columns, parameters, target):
    model = parsed(text, columns)
    assert (model.parameters, model.target) == (tuple(parameters.split()), target)


def test_a_tilde_sets_the_target_and_words_are_fitted_and_noted():
    x = [1, 2, 3, 4, 6]
    table = {"x": x, "y": [5 * at / (2 + at) for at in x], "z": [3, 1, 4, 1, 5]}
    model = {"name": "formula", "formula": "y ~ Vmax*x/(Km+x)"}
    answer = descend(regression(table, target=None, model=model), optimizer="levenberg_marquardt")
    assert answer.fit.values == pytest.approx({"Km": 2, "Vmax": 5})
    assert any("Km, Vmax" in note for note in answer.fit.notes)


def test_a_letter_in_the_other_case_is_noted(client):
    body = {"formula": "Y = a X + b z", "columns": ["X", "Y", "Z"]}
    answer = client.post("/formulas", json=body).json()
    assert answer["target"] == "Y"
    assert answer["notes"] == ["“z” is not read as the column “Z”, because capitals count."]


@pytest.mark.parametrize(
    ("text", "columns", "key", "suggestion"),
    [
        ("f(x,y) = (x - 1)2 + (y + 2)2", "", "lost_power", "^2"),
        ("x 2 + 3 y 2", "", "lost_power", "^2"),
        ("f(x,y) = x2 + 3y2", "", "power_or_index", "x^2"),
        ("x4 − 2x2 + x", "", "power_or_index", "x^4"),
        ("x12 + x22", "", "power_or_index", "x1^2"),
        ("a x2 + b x + c", "x y", "power_or_index", "x^2"),
        ("1/2 x^T A x - b^T x", "", "matrices", None),
        (r"\mathbf{x}^{\mathsf{T}}A\mathbf{x}", "", "matrices", None),
        (r"x^\top A x", "", "matrices", None),
        ("½xᵀAx", "", "matrices", None),
        ("0.5*x'*A*x", "", "matrices", None),
        ("x.T @ x", "", "matrices", None),
        ("t(x) %*% x", "", "matrices", None),
        ("||Ax - b||^2", "", "matrices", None),
        (r"\|Ax - b\|^2", "", "matrices", None),
        ("np.sum(x**2)", "", "series", None),
        ("x[-1]**2", "", "negative_index", None),
        ("a = 2\na*x^2", "", "definition", None),
        ("a = 2; f(x) = a*x^2", "", "statements", None),
        ("def f(x):\n  x = x - 1\n  return x**2", "", "statements", None),
        ("x % 2", "", "character", None),
        ("lg(x)", "", "written_otherwise", None),
        ("x" + ".exp()" * 200, "", "too_deep", None),
        ("a + b tv", "TV Sales", "not_a_column", "TV"),
        ("a + b*radio", "Radio Sales", "not_a_column", "Radio"),
        ("a + bTV", "TV Sales", "not_a_column", "b TV"),
        ("a + b TV + c price", "TV Sales", "no_such_column", None),
        ("a*erf(x)", "x y", "unknown_function", None),
        ("a*Exp(x)", "x y", "misspelt", "exp"),
        ("a x if x else b", "x y", "statements", None),
    ],
    ids=lambda text: ascii(text)[:30],
)
def test_refusals(text, columns, key, suggestion):
    with pytest.raises(InputError) as caught:
        parsed(text, columns)
    assert (caught.value.key, caught.value.arguments.get("suggestion")) == (f"formula.{key}", suggestion)
    assert str(caught.value)


@pytest.mark.parametrize(
    ("text", "spelt_out"),
    [
        ("(x - 1)2", "(x - 1)*2"),
        ("sin x 2", "sin(x*2)"),
        ("f(x) = 3x2", "3*x2"),
        ("x^T A", "x^T*A"),
        ("xᵀA", "x^T*A"),
        ("||x||", "abs(x)"),
        ("x[-1]", "x*(-1)"),
        ("a = 2\na", "2*a"),
    ],
)
def test_a_doubt_says_how_to_insist(text, spelt_out):
    with pytest.raises(InputError) as caught:
        parse_function(text)
    start, length, literal = (caught.value.arguments[name] for name in ("position", "length", "literal"))
    assert formula_text(parse_function(text[:start] + literal + text[start + length :])) == spelt_out


@pytest.mark.parametrize("formula", ["VmaxS/(Km+S)", "VmaxS/(Km+S) = v", "S/(Km+S) Vmax = v"])
def test_a_rate_law_is_fitted_as_textbooks_print_it(formula):
    amounts = [0.5, 1, 2, 4, 8, 16]
    data = {"S": amounts, "v": [5 * amount / (2 + amount) for amount in amounts]}
    fit = descend(regression(data, target="v", model={"name": "formula", "formula": formula})).fit
    assert fit.values == pytest.approx({"Km": 2, "Vmax": 5})
