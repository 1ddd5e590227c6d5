import copy
import json
import re
import signal
import subprocess
import sys

import numpy as np
import pytest

import descentlab
from descentlab import InputError, compare, run, sweep
from tests.servers import ROOT, environment

CUBIC = "x1^2+x1x2+x2x3+x3^3"


def test_a_step_matches_hand_arithmetic():
    result = run(CUBIC, start=(1, 1, 1), learning_rate=0.1, max_steps=1)
    assert result.parameters == ["x1", "x2", "x3"]
    assert result.params == pytest.approx([0.7, 0.8, 0.6])
    assert result.trajectory.params.shape == (2, 3)
    assert result.loss == pytest.approx(0.49 + 0.56 + 0.48 + 0.216)


def test_a_preset_is_found_by_its_name():
    assert run("rosenbrock", optimizer="bfgs").params == pytest.approx([1, 1])


def test_parameters_reach_the_optimizer_and_the_schedule():
    result = run(
        "x^2", start=1, momentum=0.9, form="classical", optimizer="momentum", learning_rate=0.1,
        schedule="step", factor=0.1, every=1, max_steps=2,
    )  # fmt: skip
    assert result.params == pytest.approx([0.604])
    assert result.trajectory.learning_rate[:2] == pytest.approx([0.1, 0.01])


def test_numpy_numbers_are_numbers():
    result = run("x^2+y^2", start=np.array([1, 2]), learning_rate=np.float32(0.25), max_steps=np.int64(1))
    assert result.params.tolist() == [0.5, 1]


def test_keywords_override_a_request_and_leave_it_unchanged():
    request = {
        "problem": {"kind": "function", "formula": "x^2"},
        "start": [1],
        "method": {"optimizer": "momentum", "learning_rate": 0.1},
        "stop": {"max_steps": 2},
    }
    before = copy.deepcopy(request)
    assert run(request, momentum=0.5).params == pytest.approx([0.8 - 0.1 * (0.5 * 2 + 1.6)])
    assert request == before


def test_a_result_is_repeated_from_its_request_or_its_json(tmp_path):
    results = {
        run: run("himmelblau", start="random", noise=0.1, seed=4, max_steps=30),
        compare: compare("himmelblau", ["gd", "adam"], max_steps=30),
        sweep: sweep("himmelblau", {"start.x": (-1, 1, 3)}, max_steps=30),
    }
    for call, result in results.items():
        saved = tmp_path / "answer.json"
        saved.write_text(result.to_json())
        assert call(result.request).to_json() == result.to_json() == call(saved).to_json()


def test_a_comparison_shares_settings_that_a_method_may_replace():
    methods = ["gd", {"learning_rate": 0.25}, {"optimizer": "momentum", "momentum": 0.5}]
    runs = compare("x^2", methods, start=1, learning_rate=0.1, max_steps=2)
    assert [each.params[0] for each in runs] == pytest.approx([0.64, 0.25, 0.54])
    assert "Gradient descent 2" in repr(runs)


def test_a_shared_parameter_reaches_each_optimizer():
    shared = {"start": 1, "learning_rate": 0.1, "momentum": 0.5, "max_steps": 2}
    runs = compare("x^2", ["momentum", {"optimizer": {"name": "momentum", "momentum": 0}}], **shared)
    assert [each.params[0] for each in runs] == pytest.approx([0.54, 0.64])
    assert compare(runs.request, momentum=0.5)[1].params == pytest.approx([0.54])
    assert compare(runs.request, ["gd"], learning_rate=0.25)[0].params == pytest.approx([0.25])


@pytest.mark.slow
def test_the_examples_of_the_manual_run():
    names = {}
    for example in re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text("utf-8"), re.S):
        exec(example, names)
    assert names["fitted"].fit.values == pytest.approx({"a": 2, "b": 0.7})


def test_the_example_of_a_review_prints_what_the_manual_says(capsys):
    example = re.findall(r"```python\n(.*?)```", (ROOT / "docs/review.md").read_text("utf-8"), re.S)[0]
    exec(example, {})
    assert capsys.readouterr().out.startswith(example.rpartition("# ")[2].rstrip(" …\n"))


def test_a_sweep_gives_each_cell_its_own_run():
    axes = {"learning_rate": (0.01, 0.1, 2, "log"), "momentum": (0, 0.5, 3)}
    grid = sweep("x^2", axes, start=1, optimizer="momentum", max_steps=2, include=["final_params"])
    assert grid.final_loss.shape == (2, 3)
    assert grid.final_params[1, 2] == pytest.approx([0.54])
    assert grid.best == pytest.approx({"learning_rate": 0.1, "optimizer.momentum": 0.5})
    header, *_, last = grid.to_csv().splitlines()
    assert header == "learning_rate,optimizer.momentum,steps,final_loss,final.x"
    assert [float(cell) for cell in last.split(",")] == pytest.approx([0.1, 0.5, 2, 0.54**2, 0.54])


def test_divergence_is_a_result():
    result = run("x^2", start=1, learning_rate=10, max_steps=500)
    assert (result.diagnosis.code, result.diagnosis.stability_limit) == ("diverged", pytest.approx(1))
    assert result.diagnosis.message in repr(result)
    assert json.loads(result.to_json())["stopped_by"] == "non_finite"


@pytest.mark.parametrize(
    "request_",
    [
        {"problem": {"kind": "function", "formula": "sinn(x)"}},
        {"problem": {"kind": "function", "formula": "x^2"}, "method": {"learning_rate": -1}},
        {"problem": {"kind": "function", "formula": "x^2"}, "method": {"optimizer": "adm"}},
        {"problem": {"kind": "regression", "dataset": "houses", "target": "prize"}},
        {"problem": {"kind": "regression", "dataset": "0" * 32}},
    ],
)
def test_errors_carry_the_messages_of_the_api(client, request_):
    [detail] = client.post("/runs", json=request_).json()["detail"]
    with pytest.raises(InputError) as caught:
        run(request_)
    assert (str(caught.value), ["body", *caught.value.loc]) == (detail["msg"], detail["loc"])


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: run(), "Give a formula"),
        (lambda: run("x^2", lr=0.1), "learning_rate"),
        (lambda: run("x^2", max_step=3), "max_steps"),
        (lambda: run("x^2", target="y"), "needs data"),
        (lambda: run("x^2", time_limit=0), "positive"),
        (lambda: run("x^2", optimizer=3, momentum=1), "must be a dict"),
        (lambda: run(np.eye(3)), "data="),
        (lambda: run("houses.csv"), "data="),
        (lambda: compare("x^2", "adam"), "is a list"),
        (lambda: compare("x^2", [{"seed": "one"}]), "`seed` as a whole"),
        (lambda: sweep("x^2", {"learning_rate": [0.1, 0.2, 0.5]}), "tuple"),
    ],
)
def test_a_mistaken_call_says_what_to_do(call, words):
    with pytest.raises(InputError, match=words):
        call()


def test_messages_can_be_korean():
    with descentlab.speaking("ko"):
        assert "손실" in repr(run("x^2"))


def test_a_time_limit_ends_a_long_run():
    assert run("x^2", noise=1, max_steps=10**8, time_limit=0.02).stopped_by == "time_limit"


def test_ctrl_c_interrupts_a_long_run():
    shares = []

    def press(done):
        shares.append(done)
        signal.raise_signal(signal.SIGINT)

    with pytest.raises(KeyboardInterrupt):
        run("x^2", noise=1, learning_rate=0.1, max_steps=10**8, progress=press)
    assert shares[-1] < 1
    assert run("(x-2)^2").params == pytest.approx([2])


def test_nothing_heavy_is_imported_before_it_is_needed():
    script = """
import sys, descentlab
assert not {"numpy", "numba", "pydantic"} & sys.modules.keys()
assert all(getattr(descentlab, name) for name in descentlab.__all__)
descentlab.run("x^2")
assert not {"fastapi", "starlette", "plotly", "pandas", "polars"} & sys.modules.keys()
"""
    subprocess.run([sys.executable, "-c", script], env=environment(), check=True)


def test_a_rule_takes_the_constants_that_it_names_and_leaves_the_problem_the_rest():
    rule, settings = "v = mu v + g; w = w - eta v", {"start": [1, 1], "learning_rate": 0.05, "max_steps": 9}
    built_in = descentlab.run("x^2 + 3y^2", optimizer="momentum", momentum=0.5, **settings)
    settings["constants"] = {"mu": 0.5, "k": 3}
    typed = descentlab.run("x^2 + k y^2", rule=rule, **settings)
    methods = [{"rule": rule}, {"rule": rule, "constants": {"mu": 0}}, "gd", {"rule": "polyak"}]
    compared = descentlab.compare("x^2 + k y^2", methods, **settings)
    ends = [run.answer.final.params.tolist() for run in (built_in, typed, *compared.runs)]
    assert ends[0] == ends[1] == ends[2] != ends[3] == ends[4]
    assert "Polyak's step" in repr(compared)
