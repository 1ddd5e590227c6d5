import ast
import csv
import io
import json
import shutil
import subprocess

import numpy as np
import pytest
from numpy.testing import assert_allclose

from descentlab.messages.errors import InputError
from descentlab.methods.optimizers import OPTIMIZERS
from descentlab.methods.schedules import SCHEDULES
from descentlab.methods.starters import STARTERS
from descentlab.operations.context import Context
from descentlab.operations.exports.torch_script import export_pytorch
from descentlab.operations.runs.models import RunRequest
from tests.descents import STORE, function, post, regression, request
from tests.operations.steps.asking import LINE, X, Y, step

HOSTILE = ["=1+1", '"""\nraise SystemExit("x") #\\', "'; touch made; $(touch made)\nJSON\n키"]
TABLE = {"x": [*X, None], "kind": list("abcabcabcabc"), "y": [*Y, 1]}
CLASSES = {"x": X, "y": ["no", "no", "yes", "no", "yes", "no", "yes", "yes", "no", "yes", "yes"]}
HOSTILE_FIT = regression(
    {name: X**power for power, name in enumerate(HOSTILE, 1)} | {"y": Y}, features=HOSTILE
)
BATCHES = {"variant": "minibatch", "batch_size": 4}
WAVY = "sin(x) y^2 + |x - 3| + e^(x/5) + ln(2) softplus(y)"
TYPED = {
    "name": "custom",
    "rule": "torch = 2; kept = lambda kept + grad(w - eta g) / norm(1)\n"
    "w -= eta kept / sqrt(torch + f) if g > 0",
    "constants": {"lambda": 0.5},
}
RUNS = [
    *(request(WAVY, [1, 2], 40, optimizer=name) for name, kind in OPTIMIZERS.items() if kind().torch()),
    *(request(LINE, stop=40, schedule={"name": name, "warmup": 5}, **BATCHES) for name in SCHEDULES),
    request(LINE, stop=40, schedule={"name": "step", "every": 2}, optimizer="adam", **BATCHES),
    request(WAVY, [1, 2], 40, optimizer={"name": "nesterov", "form": "classical"}),
    request(WAVY, [1, 2], 40, optimizer={"name": "adagrad", "eps": 0.1, "eps_inside_root": True}),
    *(
        request(LINE | {"loss": "sse", "l1": 3, "constraint": region}, stop=40, optimizer=name, **BATCHES)
        for region, name in [
            (None, "gd"),
            (None, "adam"),
            ("ball", "gd"),
            ("l1_ball", "custom"),
            ("simplex", "gd"),
        ]
    ),
    request(function(WAVY) | {"constraint": {"name": "box", "high": [1.5, None]}}, [1, 2], 40),
    request(WAVY, [1, 2], 40, seed=-7, noise=0.3),
    request(WAVY, [1, 2], 40, optimizer={"name": "rmsprop", "weight_decay": 0.2}),
    *(request(WAVY, [1, 2], 12, rate=0.02, optimizer={"name": "custom", "rule": name}) for name in STARTERS),
    request(LINE, stop=20, rate=0.01, optimizer=TYPED, schedule="cosine", noise=0.1, **BATCHES),
    request(WAVY, [1, 2], 20, rate=0.1, optimizer="custom", clip=0.5, noise=0.1),
    request(
        LINE | {"l1": 0.2, "constraint": {"name": "ball", "radius": 1}}, stop=20, rate=0.01, optimizer=TYPED
    ),
    request(WAVY, [1, 2], 40, noise=0.3, clip=0.7, optimizer="momentum"),
    request(
        WAVY, [1, 2], 40, schedule={"name": "formula", "formula": "eta0 (1 - mod(t, 7)/T) 2^-floor(t/9)"}
    ),
    request(function(r"\sum_{i=1}^n (x_i - k i)^2") | {"constants": {"n": 3, "k": -2}}, [1, 2, 3], 40),
    request(
        {"kind": "function", "preset": "rosenbrock"},
        stop={"step_tol": 2e-3},
        rate=0.0019,
        optimizer="momentum",
        start={"x": -1, "y": 1},
    ),
    *(
        request(LINE, stop={"max_epochs": 3}, seed=5, variant="stochastic", sampling=sampling, noise=0.1)
        for sampling in ("shuffle", "replacement", "in_order")
    ),
    *(
        request(regression(TABLE, features=["x", "kind"], loss=loss, l2=0.3, delta=2.5), stop=30, **BATCHES)
        for loss in ("mse", "half_mse", "sse", "half_sse", "mae", "huber")
    ),
    *(
        request(problem, stop=30, seed=2, optimizer="momentum", **variant)
        for variant in ({}, BATCHES)
        for problem in [
            regression(TABLE, features=["x"], model={"name": "polynomial", "degree": 3}, holdout=0.3),
            regression(TABLE, features=["x", "kind"], intercept=False, scaling="minmax", l2=0.1),
            regression(CLASSES, model="logistic", l2=0.05),
            regression(CLASSES, model="logistic", loss="hinge", l2=0.05),
            regression(TABLE, features=["x", "kind"], model={"name": "polynomial", "interactions": True}),
            {
                "kind": "regression",
                "dataset": "three_classes",
                "model": {"name": "logistic", "degree": 2},
                "l2": 0.1,
            },
            {"kind": "regression", "dataset": "three_classes", "model": {"name": "network", "init": "he"}},
            regression(CLASSES, model={"name": "network", "hidden": [3]}, intercept=False),
            regression(TABLE, model={"name": "formula", "formula": "a(1 - exp(-b x))"}, l2=0.01),
            regression(TABLE, model={"name": "formula", "formula": "log[y] = a + b x"}),
            regression(TABLE, model={"name": "formula", "formula": "a"}),
            HOSTILE_FIT,
        ]
    ),
    *(
        request(
            LINE | {"model": {"name": "network", "hidden": [3, 2], "activation": name}, "l2": 0.01}, stop=30
        )
        for name in ("tanh", "relu", "sigmoid", "softplus")
    ),
]


def script(body):
    return export_pytorch(RunRequest.model_validate(body), Context(STORE)).content


def without_torch(source, names):
    """The named functions and constants of a script, with a stand-in for `torch.tensor`."""
    statements = [
        node
        for node in ast.parse(source).body
        if isinstance(node, ast.FunctionDef) or (isinstance(node, ast.Assign) and node.targets[0].id in names)
    ]
    scope = {"math": __import__("math"), "torch": type("Torch", (), {"tensor": np.array})}
    exec(compile(ast.Module(statements, []), "script", "exec"), scope)
    return scope


@pytest.mark.parametrize("body", RUNS)
@pytest.mark.slow
def test_the_script_takes_the_same_path_in_torch(body, capsys):
    torch = pytest.importorskip("torch")
    scope, dtype = {}, torch.get_default_dtype()
    try:
        exec(script(body), scope)
    finally:
        torch.set_default_dtype(dtype)
    run = post(body)
    assert run.steps > 10
    assert_allclose(scope["path"], run.trajectory.params, rtol=1e-9, atol=1e-11)
    assert float(capsys.readouterr().out.split("loss: ")[1].split()[0]) == pytest.approx(run.final.loss)


@pytest.mark.parametrize("sampling", ["shuffle", "replacement", "in_order"])
def test_the_script_has_the_engines_batches_noise_and_rates(sampling):
    schedule = {"name": "step", "every": 2, "warmup": 4}
    body = request(LINE, stop=12, seed=-3, sampling=sampling, noise=0.5, schedule=schedule, **BATCHES)
    scope = without_torch(script(body), {"SEED", "START"})
    for at in range(12):
        answer, (epoch, batch) = step(body, at), divmod(at, 3)
        assert scope["epoch_order"](epoch, 11)[4 * batch : 4 * batch + 4] == answer.batch.rows.tolist()
        assert_allclose(0.5 * scope["noise"](at), answer.noise, atol=1e-12)
        assert scope["rate"](at) == pytest.approx(answer.learning_rate)


def test_column_names_enter_a_script_only_as_strings():
    source = script(request(HOSTILE_FIT, stop=3))
    assert without_torch(source, {"COLUMNS"})["COLUMNS"] == [*HOSTILE, "y"]
    assert not any(isinstance(node, ast.Raise) for node in ast.walk(ast.parse(source)))


@pytest.mark.parametrize(
    ("method", "cause"),
    [
        ({"optimizer": "lion"}, "Lion"),
        ({"optimizer": "bfgs"}, "BFGS"),
        ({"optimizer": {"name": "rmsprop", "rho": 0.5, "eps_inside_root": True}}, "eps_inside_root"),
        ({"line_search": "wolfe"}, "line search"),
        ({"optimizer": {"name": "momentum", "form": "classical"}, "schedule": "time"}, "classical"),
    ],
)
def test_what_torch_lacks_is_refused_by_name(method, cause):
    with pytest.raises(InputError, match=cause):
        script(request("x^2", [1], 5, **method))


def table(client, problem, methods, **fields):
    body = {"problem": problem, "methods": methods, **fields}
    text = client.post("/exports/csv", json=body).raise_for_status().json()["content"]
    return list(csv.DictReader(io.StringIO(text, newline="")))


def test_the_table_has_every_step_of_every_run_to_the_last_digit(client):
    methods = [{"learning_rate": 1e-4}, {"optimizer": "adam"}]
    rows = table(client, function("x^2"), methods, start=[-1], stop={"max_steps": 1500})
    assert [(row["run"], int(row["step"])) for row in rows] == [(r, k) for r in "12" for k in range(1501)]
    assert float(rows[1500]["x"]) == post(request("x^2", [-1], 1500, rate=1e-4)).final.params[0]
    assert rows[-1]["optimizer"] == "adam"


def test_names_stay_text_and_distinct_in_a_spreadsheet(client):
    names = ["=1+1", "@a", "-b", "loss", 'c,"d"\ne']
    problem = regression({name: np.sin(k * X) for k, name in enumerate(names, 1)} | {"y": Y}, features=names)
    header = list(table(client, problem, [{}], stop={"max_steps": 1})[0])
    assert header[-5:] == ["'=1+1", "'@a", "'-b", "params.loss", 'c,"d"\ne']


@pytest.mark.skipif(not shutil.which("curl"), reason="needs curl")
def test_the_curl_command_repeats_the_run_whatever_the_names(client, server_url, tmp_path):
    body = request(HOSTILE_FIT, stop=9, **BATCHES)
    command = client.post("/exports/curl", json=body | {"server": server_url}).json()["content"]
    printed = subprocess.run(["sh", "-c", command], cwd=tmp_path, capture_output=True, check=True).stdout
    assert json.loads(printed) == client.post("/runs", json=body).json()
    assert list(tmp_path.iterdir()) == []
