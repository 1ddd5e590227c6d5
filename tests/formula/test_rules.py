"""Reading an update rule, and running it: random rules against Python's own reading of the same lines."""

import random

import numpy as np
import pytest
from numpy.testing import assert_allclose

from descentlab.engine.descent import Descent
from descentlab.engine.plan import Plan
from descentlab.engine.stopping import Stop
from descentlab.messages import speaking
from descentlab.messages.errors import InputError
from descentlab.methods.method import Method
from descentlab.operations.context import Context
from descentlab.operations.rules.echo import echo_rule
from descentlab.operations.rules.models import RuleRequest
from descentlab.problems.function import FunctionProblem, FunctionSpec
from descentlab.runtime.watch import Watch
from descentlab.schema.validation import validated
from tests.descents import STORE, request
from tests.operations.steps.asking import step

FORMULA, START = "x^2 + 2y^2 + sin(z)", [0.9, -0.4, 0.3]


def method(rule, **constants):
    optimizer = {"name": "custom", "rule": rule, "constants": constants}
    return validated(Method, {"optimizer": optimizer, "line_search": "none"})


def end_of(rule, **constants):
    problem = FunctionProblem(FunctionSpec(formula=FORMULA), Watch())
    descent = Descent(Plan(problem, method(rule, **constants), 0.1, np.array(START), Stop(max_steps=4)))
    descent.advance()
    return descent.point


def echo(rule):
    return echo_rule(RuleRequest(rule=rule), Context(STORE))


@pytest.mark.parametrize(
    "spelling",
    [
        "m ← β₁m + (1 − β₁)g; m̂ = m/(1 − β₁ᵗ); w ← w − η m̂ / ‖g‖",
        r"m_t &= \beta_1 m_{t-1} + (1-\beta_1) g_t \\ \hat{m}_t &= \frac{m_t}{1-\beta_1^t} \\"
        r" w_{t+1} &= w_t - \eta \cdot \hat m_t / \|g_t\|",
        "exp_avg *= beta1\r\nexp_avg += (1 - beta1) * g  # mean; of g\r\n\r\n"
        "w -= eta * exp_avg / (1 - beta1**t) / np.linalg.norm(g)",
        "e <- beta1 e + g (1 - beta1); step := e / (1 - beta1^t) / ||∇f(w)||; w = -eta step + w;",
    ],
)
def test_a_lectures_spellings_are_one_rule(spelling):
    plain = "m = beta1 m + (1 - beta1) g; w = w - eta m / (1 - beta1^t) / sqrt(dot(g, g))"
    assert_allclose(end_of(spelling, beta_1=0.8), end_of(plain, beta1=0.8), rtol=1e-14)


@pytest.mark.parametrize(
    ("rule", "key", "line", "marked"),
    [
        ("v = mu v + g\nw = w - eta (v", "formula.unclosed", 2, "("),
        ("v = mu v +\nw = w - eta v", "formula.unfinished", 1, "+"),
        ("v = g\nw =", "formula.unfinished", 2, "="),
        ("w = w - g/0", "formula.zero_divisor", 1, "0"),
        ("v = g\n\nw = w - etta v", "rule.misspelt", 3, "etta"),
        ("w = w - k g", "rule.unknown", 1, "k"),
        ("v = g\nw - eta v", "rule.line", 2, "w - eta v"),
        ("w = v = g", "rule.two_equals", 1, "="),
        ("w = w - g if t", "rule.choice", 1, "if"),
        ("w = w - g (t > 1)", "rule.choice", 1, ">"),
        ("norm = 2; w = g", "rule.function_assigned", 1, "norm"),
        ("t = t + 1\nw = w - g / t", "rule.counts", 1, "t"),
        ("w_{t+1} = w_t - g + mu (w_t - w_{t-1})", "rule.step_index", 1, "w_{t-1}"),
        ("v_{t+1} = mu v_t + g\nw = w - v_t", "rule.step_index", 2, "v_t"),
        ("x = x - eta g", "rule.no_w", 1, "x"),
        ("# nothing", "rule.no_w", 1, ""),
        ("w = w - eta g(w)", "rule.called", 1, "g"),
        ("w = w - clip(g)", "formula.unknown_function", 1, "clip"),
        ("w[0] = 1", "rule.entry", 1, "w[0]"),
        ("w = w - g @ g", "rule.product", 1, "@"),
        ("w -= eta * grad", "rule.grad", 1, "grad"),
        ("w -= dot(g)", "rule.dot", 1, "dot"),
        ("import os\nw = g", "rule.line", 1, "import os"),
    ],
)
def test_a_fault_is_marked_at_its_line_and_place(rule, key, line, marked):
    with pytest.raises(InputError) as refusal:
        method(rule, mu=0.9)
    fault, place = refusal.value, refusal.value.arguments
    assert (fault.key, fault.loc, place["line"]) == (key, ("optimizer", "rule"), line)
    assert rule[place["position"] :][: place["length"]] == marked


def test_the_sentence_counts_within_the_line_in_both_languages():
    for language, place in (("en", "position 9 of line 2"), ("ko", "2번째 줄 9번째 글자")):
        with speaking(language), pytest.raises(InputError, match=place):
            method("v = g\nw = w - k v")


@pytest.mark.parametrize("name", ["eta", "v", "2x", "pi"])
def test_what_has_a_value_already_or_is_no_name_is_no_constant(name):
    with pytest.raises(InputError, match="can't be a constant"):
        method("v = g; w = w - eta v", **{name: 1})


def test_the_echo_offers_constants_and_says_what_has_no_effect():
    answer = echo("v = mu v + g; w = w - k g")
    assert (answer.constants, answer.state, len(answer.mathml)) == ({"mu": 0.9, "k": 1}, ["v"], 2)
    assert ["doesn't use eta" in answer.notes[0], answer.notes[1].endswith(": v.")] == [True, True]


def random_formula(draw, names, depth):
    """In the notation that Python shares. Its values stay moderate."""
    if depth == 0 or draw.random() < 0.15:
        return draw.choice([*names, "w", "g", "g", "eta", "f", "t", "mu", "k", "0.5", "2"])
    a, b = (random_formula(draw, names, depth - 1) for _ in range(2))
    shapes = ["({} + {})", "({} - {})", "{} * {}", "{} / (1 + abs({}))", "tanh({})", "max({}, {})", "(-{})"]
    shapes += [
        "norm({})",
        "tanh(dot({}, {}))",
        "grad({})",
        "sin({})**2",
        "mu**t",
        "k**(t + 1)",
        "0.5**(t / 3)",
    ]
    return draw.choice(shapes).format(a, b)


def random_rule(draw):
    """As it is typed, and with each choice as NumPy makes it."""
    names = draw.sample(["a", "v_old", "v", "alpha", "next", "m_hat"], 3)
    targets = [*names, "w", *draw.choices([*names, "w", "g", "eta"], k=2)]
    lines = []
    for name in draw.sample(targets, len(targets)):
        value, other, left = (random_formula(draw, names, draw.randrange(3)) for _ in range(3))
        value = f"w - 0.1 * {value}" if name == "w" and draw.random() < 0.7 else value
        test, tail = f"{left} {draw.choice(['<', '<=', '>', '>='])} 0.37", draw.choice([f" else {other}", ""])
        choice = (
            f"{name} = {value} if {test}{tail}",
            f"{name} = where({test}, {value}, {other if tail else name})",
        )
        lines.append(choice if draw.random() < 0.25 else (f"{name} = {value}",) * 2)
    return names, *("\n".join(each) for each in zip(*lines, strict=True))


def in_numpy(names, code):
    def dot(a, b):
        return np.sum(a * b * np.ones(3))

    def grad(point):
        x, y, z = point * np.ones(3)
        return np.array([2 * x, 4 * y, np.cos(z)])

    scope = {"dot": dot, "norm": lambda a: np.sqrt(dot(a, a)), "grad": grad, "max": np.maximum}
    scope |= {"tanh": np.tanh, "sin": np.sin, "where": np.where, "mu": 0.8, "k": -1.5}
    scope |= dict.fromkeys(names, 0.0)
    w = np.array(START)
    for t in range(1, 5):
        scope |= {"w": w, "g": grad(w), "f": w[0] ** 2 + 2 * w[1] ** 2 + np.sin(w[2]), "eta": 0.1, "t": t}
        exec(code, scope)
        w = scope["w"] * np.ones(3)
    return w, {name: scope[name] for name in names}


@pytest.mark.parametrize("seed", range(60))
def test_a_random_rule_runs_as_python_runs_it(seed):
    names, rule, code = random_rule(random.Random(seed))
    w, state = in_numpy(names, code)
    optimizer = {"name": "custom", "rule": rule, "constants": {"mu": 0.8, "k": -1.5}}
    answer = step(request(FORMULA, START, 4, rate=0.1, optimizer=optimizer), 3)
    assert_allclose(answer.next_point, w, rtol=1e-9, atol=1e-11, err_msg=rule)
    for name, value in state.items():
        assert_allclose(*np.broadcast_arrays(answer.state_after[name], value), 1e-9, 1e-11, err_msg=rule)


def test_any_mangled_rule_is_read_or_refused_at_a_place_in_it():
    draw, read = random.Random(1), 0
    pieces = [*"()|‖{}_^=<>;,.#\\$'\n²̂η\ud800", " if ", " else ", "grad", "_{t-1}", "1e999", r"\frac", "∇f"]
    for _ in range(600):
        rule = random_rule(draw)[1][-draw.randrange(20, 120) :].partition("\n")[2] + "\nw = w - g"
        at = draw.randrange(len(rule))
        rule = rule[:at] + draw.choice(pieces) + rule[at + draw.randrange(3) :]
        try:
            read += bool(echo_rule(RuleRequest.model_construct(rule=rule), Context(STORE)).mathml)
        except InputError as fault:
            start, line = fault.arguments["position"], fault.arguments["line"]
            assert 0 <= start <= start + fault.arguments["length"] <= len(rule), rule
            assert line == len(rule[:start].split("\n"))
            assert str(fault).encode()
    assert 20 < read < 300


@pytest.mark.parametrize("middle", ["a = a + norm(a)\n" * 300, "a = " + "sin(" * 95 + "g" + ")" * 95 + "\n"])
def test_the_longest_and_the_deepest_rules_run_and_are_shown(middle):
    optimizer = {"name": "custom", "rule": middle + "w = w - eta (g + 0 a)"}
    answer = step(request("x^2", [1], rate=0.25, optimizer=optimizer))
    assert answer.next_point.tolist() == [0.5]
