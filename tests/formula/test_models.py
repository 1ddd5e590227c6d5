import numpy as np
import pytest

from descentlab.formula.formula import parse_model
from descentlab.formula.interpreter import run_from_python
from descentlab.formula.printing import formula_text
from descentlab.messages.errors import InputError


@pytest.mark.parametrize(
    ("text", "columns", "parameters", "features"),
    [
        ("a x^4 + b x^3 + c x^2 + d x + e", ["x", "y"], "a b c d e", ["x"]),
        ("y = a x^4 + b x^3 + c x^2 + d x + e", ["x", "y"], "a b c d e", ["x"]),
        ("a e^(b x)", ["x", "y"], "a b", ["x"]),
        ("e e^(bx)", ["x"], "b e", ["x"]),
        ("b1 x + e", ["x", "y"], "b1 e", ["x"]),
        ("a rooms + b area² + c", ["area", "rooms"], "a b c", ["rooms", "area"]),
        ("a `Body Mass (g)` + b", ["Body Mass (g)"], "a b", ["Body Mass (g)"]),
        ("a sepal.length + b sepal", ["sepal", "sepal.length"], "a b", ["sepal.length", "sepal"]),
        ("a 키 + b", ["키", "몸무게"], "a b", ["키"]),
        ("a cost + b beta + c e", ["cost", "beta", "e"], "a b c", ["cost", "beta", "e"]),
        ("x1 x + x2", ["x"], "x1 x2", ["x"]),
        ("w1x1x2 + w_2 x_{1}", ["x1", "x2"], "w1 w2", ["x1", "x2"]),
        ("a x1 + b", ["x_1", "b_"], "a b", ["x_1"]),
        ("2a + `2`", ["2"], "a", ["2"]),
        ("a `u=v` + b", ["u=v"], "a b", ["u=v"]),
        ("f(x; b, a) = a x + b", ["x"], "b a", ["x"]),
    ],
)
def test_columns_are_features_and_the_rest_are_parameters(text, columns, parameters, features):
    model = parse_model(text, columns)
    assert (model.parameters, model.features) == (tuple(parameters.split()), tuple(features))
    assert not model.notes


@pytest.mark.parametrize(
    ("text", "spelt_out"),
    [
        ("y = b1*(1-exp[-b2*x])  +  e", "b1*(1 - exp(-b2*x))"),
        ("y  = b1 * (1-(1+2*b2*x)**(-.5)) + e", "b1*(1 - (1 + 2*b2*x)^(-.5))"),
        ("y = (b1+b2*x**2) /\n     (1+b3*x)  +  e\n", "(b1 + b2*x^2)/(1 + b3*x)"),
        ("pi = 3.14159265358979323846E0\n y = b1 - arctan[b2/x]/pi + e", "b1 - atan(b2/x)/pi"),
        ("y = β0 + β1 x + ε", "beta0 + beta1*x"),
    ],
)
def test_a_statistical_model_ends_in_an_error_term(text, spelt_out):
    model = parse_model(text, ["y", "x"])
    assert (formula_text(model), model.notes) == (spelt_out, (("formula.error_term", {}),))
    assert (model.target, model.transform) == ("y", None)


@pytest.mark.parametrize(
    "head", ["log[y]", "ln y", "lny", r"\ln(y)", "log(`y`)", r"\log\left(y\right)", r"\frac{ln y}{1}"]
)
def test_a_head_may_transform_the_target(head):
    model = parse_model(f"{head} = b1 - b2*x1 * exp[-b3*x2] + e", ["y", "x1", "x2"])
    assert (model.parameters, model.features, model.target) == (("b1", "b2", "b3"), ("x1", "x2"), "y")
    np.testing.assert_allclose(model.transform.values([1, 10, -1]), [0, np.log(10), np.nan])


@pytest.mark.parametrize(
    ("head", "target"), [("price", "price"), ("`Mass (g)`", "Mass (g)"), ("y", None), (r"\hat{y}", None)]
)
def test_a_head_names_the_target_only_if_it_is_a_column(head, target):
    model = parse_model(f"{head} = a x", ["x", "price", "Mass (g)"])
    assert (model.target, model.transform) == (target, None)


@pytest.mark.parametrize(
    ("text", "key", "suggestion"),
    [
        ("a aera", "not_a_column", "area"),
        ("a `body mass`", "unknown_column", "Body Mass (g)"),
        ("a `area", "unclosed_backtick", None),
        ("2 area", "no_parameter", None),
        ("rank(y) = a area", "head_of_model", None),
        ("y/area = a", "head_of_model", None),
    ],
)
def test_errors(text, key, suggestion):
    with pytest.raises(InputError) as caught:
        parse_model(text, ["area", "Body Mass (g)", "y"])
    error = caught.value
    assert (error.key, error.arguments.get("suggestion")) == (f"formula.{key}", suggestion)
    assert error.loc == ("problem", "model", "formula")


@pytest.mark.parametrize("text", ["x^b + 0c", "(x/c)^b", "(c x)^b", "b sqrt(c x)", "1/(1 + (x^2/c)^b)"])
def test_a_row_with_zero_under_a_power_has_zero_derivatives(text):
    outputs = parse_model(text, ["x"]).model_tape().tape.evaluate(np.array([[0.4], [2.0], [0.0]]))
    assert not outputs[1:].any()


def test_stages_and_later_blocks():
    tape, pairs = parse_model("a exp(-x/b^2) + c", ["x"]).model_tape()
    machine = tape.machine(8)
    outputs = machine.registers[tape.inputs :][: tape.outputs]
    machine.registers[:3] = [[3.0], [2.0], [1.0]]
    machine.registers[3] = x = np.arange(8.0)
    decay = np.exp(-x / 4)
    second = {(1, 0): decay * x / 4, (1, 1): 3 * decay * (x**2 / 16 - 3 * x / 8)}
    expected = np.array([3 * decay + 1, decay, 3 * decay * x / 4, x**0, *(second[i, j] for i, j in pairs)])
    assert len(pairs) == 2
    assert tape.shared > 0
    for end, written in zip(tape.ends, (1, 4, 6), strict=True):
        outputs[:] = -7.0
        run_from_python(machine, 0, end, 8)
        np.testing.assert_allclose(outputs[:written], expected[:written], atol=1e-15)
        assert (outputs[written:] == -7).all()

    machine.registers[:3] = np.nan  # What depends on the parameters alone must be there already.
    machine.registers[[0, 2]] = [[3.0], [1.0]]
    machine.registers[3], outputs[:] = x[::-1], -7.0
    run_from_python(machine, tape.shared, tape.ends[0], 5)
    np.testing.assert_allclose(outputs[0], [*expected[0, :2:-1], -7, -7, -7])


def test_linearity():
    model = parse_model("a exp(-b x) + c x^2/|x|", ["x"])
    assert model.linear_in(["a", "c"])
    assert not model.linear_in(["b"])
    assert not parse_model("a b x", ["x"]).linear_in(["a", "b"])
    assert model.smooth
    assert not parse_model("|x - a|", ["x"]).smooth


def test_why_a_row_is_undefined():
    assert "logarithm of -1" in parse_model("a ln(x - b)", ["x"]).why_undefined([1, 3, 2])
