"""The `custom` optimizer, against torch.optim and against the same rules in NumPy."""

import numpy as np
import pytest
from numpy.linalg import norm
from numpy.testing import assert_allclose, assert_array_equal

from descentlab.methods.starters import STARTERS
from descentlab.operations.steps import replay
from tests.descents import cured, descend, post, regression, request, sweep
from tests.operations.steps.asking import step
from tests.operations.steps.mathml import text_of, value_of

BOWL, START = "x^2 + 5y^2 + x y + x^4/4", [1.5, -1.0]
rng = np.random.default_rng(7)
X = np.column_stack([np.ones(30), rng.normal(size=(30, 2))])
Y = X @ [0.5, 1.5, -2.0] + 0.3 * rng.normal(size=30)
TABLE = regression({"a": X[:, 1], "b": X[:, 2], "y": Y}, features=["a", "b"], scaling="none")
BATCHES = {"variant": "minibatch", "batch_size": 8, "sampling": "in_order"}


def typed(rule, **constants):
    return {"name": "custom", "rule": rule, "constants": constants}


def bowl(w):
    return w[0] ** 2 + 5 * w[1] ** 2 + w[0] * w[1] + w[0] ** 4 / 4


def slope(w):
    return np.array([2 * w[0] + w[1] + w[0] ** 3, 10 * w[1] + w[0]])


ADAM = typed(
    """m = beta1 m + (1 - beta1) g
    v = beta2 v + (1 - beta2) g^2
    m_hat = m / (1 - beta1^t); v_hat = v / (1 - beta2^t)
    w = w - eta m_hat / (sqrt(v_hat) + eps)""",
    beta1=0.9,
    beta2=0.999,
    eps=1e-8,
)
MOMENTUM = typed("v = mu v + g\nw = w - eta v", mu=0.9)
RMSPROP = typed("s = rho s + (1 - rho) g^2; w -= eta g / (sqrt(s) + 1e-8)", rho=0.99)


@pytest.mark.parametrize("on_batches", [False, True])
@pytest.mark.parametrize(
    ("optimizer", "peer", "arguments"),
    [(MOMENTUM, "SGD", {"momentum": 0.9}), (RMSPROP, "RMSprop", {}), (ADAM, "Adam", {})],
)
def test_follows_torch(optimizer, peer, arguments, on_batches):
    torch = pytest.importorskip("torch")
    start = [0.0, 0.0, 0.0] if on_batches else START
    w = torch.tensor(start, dtype=torch.float64, requires_grad=True)
    theirs, path = getattr(torch.optim, peer)([w], lr=0.003, **arguments), [start]
    for number in range(300):
        x, y = (torch.from_numpy(each[number % 4 * 8 :][:8]) for each in (X, Y))
        theirs.zero_grad()
        (((x @ w - y) ** 2).mean() if on_batches else bowl(w)).backward()
        theirs.step()
        path.append(w.tolist())
    problem, variant = (TABLE, BATCHES) if on_batches else (BOWL, {})
    ours = descend(problem, start, 300, rate=0.003, optimizer=optimizer, **variant)
    assert_allclose(ours.trajectory.params, path, rtol=0, atol=1e-10)


def barzilai_borwein(path, eta):
    s, y = path[-1] - path[-2], slope(path[-1]) - slope(path[-2])
    return -(s @ y / (y @ y) if s.any() else eta) * slope(path[-1])


MOVES = {
    "sign": lambda path, eta: -eta * np.sign(slope(path[-1])),
    "normalised": lambda path, eta: -eta * slope(path[-1]) / norm(slope(path[-1])),
    "polyak": lambda path, eta: -eta * bowl(path[-1]) / norm(slope(path[-1])) ** 2 * slope(path[-1]),
    "barzilai_borwein": barzilai_borwein,
    "look_ahead": lambda path, eta: (v := 0.9 * (path[-1] - path[-2])) - eta * slope(path[-1] + v),
    "sharpness_aware": lambda path, eta: -eta * slope(path[-1] + 0.05 * (g := slope(path[-1])) / norm(g)),
}


@pytest.mark.parametrize("name", STARTERS)
def test_a_starter_is_its_method_and_descends_at_its_default_rate(name):
    path = [np.array(START)] * 2
    for _ in range(10):
        path.append(path[-1] + MOVES[name](path, 0.04))
    answer = descend(BOWL, START, 10, rate=0.04, optimizer=typed(name))
    assert_allclose(answer.trajectory.params, path[1:], rtol=0, atol=1e-12)
    assert answer.request.method.optimizer.rule == STARTERS[name].rule
    assert descend(BOWL, START, 500, optimizer=typed(name)).final.loss < 0.01
    assert descend(BOWL, [0, 0], 3, rate=0.1, optimizer=typed(name)).diagnosis.code == "minimum"


@pytest.mark.parametrize("size", [1, 8])
@pytest.mark.parametrize("model", ["linear", "logistic"])
def test_f_and_grad_are_on_the_rows_of_the_batch(model, size):
    y = Y if model == "linear" else 1.0 * (Y > 0)

    def on(rows, w):
        z, penalised = X[rows] @ w, w * [0, 1, 1]
        if model == "linear":
            losses, slopes = (z - y[rows]) ** 2, 2 * (z - y[rows])
        else:
            losses, slopes = np.logaddexp(0, z) - y[rows] * z, 1 / (1 + np.exp(-z)) - y[rows]
        return losses.mean() + 0.1 * penalised @ penalised, slopes @ X[rows] / len(z) + 0.2 * penalised

    path = [np.full(3, 0.2)]
    for number in range(9):
        rows, w = slice(first := number % -(-30 // size) * size, first + size), path[-1]
        f, g = on(rows, w)
        path.append(w - 0.01 * f * on(rows, w - 0.1 * g)[1])
    problem = TABLE | {"data": TABLE["data"] | {"y": list(y)}, "model": model, "l2": 0.1}
    method = BATCHES | {"batch_size": size, "optimizer": typed("w = w - eta f grad(w - 0.1 g)")}
    answer = descend(problem, list(path[0]), 9, rate=0.01, **method)
    assert_allclose(answer.trajectory.params, path, rtol=1e-12)
    assert answer.evaluations.gradient == 18


@pytest.mark.parametrize(
    "fields",
    [
        {"l1": 0.3},
        {"l2": 0.2, "loss": "sse"},
        {"model": {"name": "network", "hidden": [2]}},
        {"model": "logistic", "data": TABLE["data"] | {"y": list("abc" * 10)}},
    ],
    ids=str,
)
def test_over_an_epoch_the_batches_losses_make_up_the_whole_loss(fields):
    body = request(
        TABLE | fields, "random", 9, optimizer=typed("s = s + f; w = w"), **BATCHES | {"batch_size": 10}
    )
    answer = step(body, 2)
    assert answer.state_after["s"] == pytest.approx(answer.loss * (1 if "loss" in fields else 3))


def test_grad_at_w_is_g_even_with_noise():
    noisy, again, exact = (
        descend(BOWL, START, 20, rate=0.05, noise=noise, optimizer=typed(rule)).final.params
        for rule, noise in (("w -= eta g", 0.5), ("w -= eta grad(w)", 0.5), ("w -= eta grad(w)", 0))
    )
    assert_array_equal(again, noisy)
    assert_array_equal(exact, descend(BOWL, START, 20, rate=0.05).final.params)


@pytest.mark.parametrize("optimizer", [ADAM, typed("sharpness_aware"), typed("polyak")], ids=range(3))
def test_a_sweep_over_a_constant_equals_the_single_runs(optimizer):
    body = post(request(BOWL, START, 25, rate=0.03, optimizer=optimizer)).request.model_dump()
    constants = body["method"]["optimizer"]["constants"]
    name = next(iter(constants))
    axes = [
        {"vary": f"optimizer.constants.{name}", "from": 0, "to": 0.5, "count": 3},
        {"vary": "start.x", "from": -1, "to": 1, "count": 5},
    ]
    grid = sweep(body | {"axes": axes, "include": ["final_params"]})
    for i, j in np.ndindex(3, 5):
        constants[name], body["start"]["x"] = grid.axes[0].values[i], grid.axes[1].values[j]
        assert_array_equal(grid.final_params[i, j], post(body).final.params)


def test_the_arithmetic_follows_the_lines_as_they_were_typed():
    rule = "g = g + 0.5 w; alpha = 0.5 alpha + g; alpha = 2 alpha; w = w - eta alpha; w = w / 2"
    answer = step(request("x^2", [1], rate=0.1, optimizer=typed(rule)), 1)
    shown = [(text_of(line.symbol), text_of(line.equation), value_of(line.value)) for line in answer.lines]
    assert [(symbol, equation.replace(" ", ""), value) for symbol, equation, value in shown] == [
        ("w (2)", "w′2", -0.1875),
        ("g", "∇f(w(1))", 0.5),
        ("g ′", "g+0.5·w(1)", 0.625),
        ("α", "0.5·αold+g′", 3.125),
        ("α ′", "2·α", 6.25),
        ("w ′", "w(1)−η·α′", -0.375),
    ]
    assert (answer.state_before["alpha"], answer.state_after["alpha"]) == (5, 6.25)


@pytest.mark.parametrize(
    ("problem", "method"),
    [
        ({}, {"clip": 0.5, "optimizer": ADAM}),
        ({}, {"line_search": "backtracking"}),
        ({"l1": 0.3, "loss": "sse"}, BATCHES | {"noise": 0.1}),
        ({"l1": 0.3, "constraint": {"name": "ball", "radius": 0.5}}, {}),
    ],
    ids=["clip", "search", "l1", "constraint"],
)
def test_the_lines_that_are_shown_give_the_engines_state(problem, method):
    rule = "cut = 0.5 cut + grad(w - 0.01 g) / (1 + f); moved = w - eta cut; w = moved"
    answer = step(
        request(TABLE | problem, [0.3, 0.2, -0.1], 9, rate=0.1, **{"optimizer": typed(rule)} | method),
        3,
        digits=17,
    )
    shown = {line.name: value_of(line.value) for line in answer.lines}
    for name, value in answer.state_after.items():
        assert_allclose(shown.get(f"{name}_", shown.get(name)), value, rtol=1e-12, err_msg=name)
    assert len(shown) == len(answer.lines)


def test_a_step_from_a_checkpoint_is_the_runs_own(monkeypatch):
    monkeypatch.setattr(replay, "_CHECKPOINT_NANOSECONDS", 1)
    for beta1 in (0.9, 0.5, 0.9):
        optimizer = ADAM | {"constants": ADAM["constants"] | {"beta1": beta1}}
        whole = descend(TABLE, stop=80, rate=0.01, optimizer=optimizer, **BATCHES)
        for at in (70, 71, 69):
            answer = step(whole.request.model_dump(), at, digits=17)
            assert_array_equal(answer.next_point, whole.trajectory.params[at + 1])
            assert_allclose(value_of(answer.lines[0].numbers), answer.next_point, rtol=1e-12)


def test_a_linear_rule_is_told_its_stability_limit_and_cured():
    answer = descend("x^2 + 10y^2", [1, 1], 300, rate=0.3, optimizer=MOMENTUM)
    assert (answer.diagnosis.code, answer.diagnosis.stability_limit) == ("diverged", pytest.approx(0.19))
    assert cured(answer).diagnosis.code == "minimum"


@pytest.mark.parametrize("rate", [None, 0.001, 0.3])
def test_a_wrong_sign_is_seen_and_not_blamed_on_the_rate(rate):
    answer = descend(BOWL, START, 200, rate=rate, optimizer=typed("w = w + eta g"))
    assert answer.final.loss > 2 * bowl(START)
    assert "check the rule's signs" in answer.diagnosis.message
    assert "rate" not in answer.diagnosis.message


def test_the_verdict_names_the_value_that_the_rule_left_undefined():
    answer = descend("x^2", [1], 50, rate=0.3, optimizer=typed("a = 1; s = sqrt(3 - t); w -= eta a s g"))
    assert answer.steps == 3
    assert answer.diagnosis.message.startswith("The rule gave s no finite value in update 4.")


@pytest.mark.parametrize("name", ["gd", "adam"])
def test_weight_decay_is_named_where_it_holds_a_run_back(name):
    answer = descend("(x - 3)^2", [0], 3000, optimizer={"name": name, "weight_decay": 2})
    assert answer.final.params == pytest.approx([1.5], abs=1e-3)
    assert "weight decay" in answer.diagnosis.message
    assert cured(answer).final.params == pytest.approx([3], abs=1e-4)
