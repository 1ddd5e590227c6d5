import os
import subprocess
import sys

import numpy as np
import pytest

from descentlab.formula.functions import FUNCTIONS
from descentlab.messages.errors import InputError
from descentlab.operations.context import Context
from descentlab.operations.sweeps import sweeps
from descentlab.operations.sweeps.models import SweepRequest
from descentlab.runtime.watch import Watch
from tests.descents import STORE, post, regression, request, sweep
from tests.servers import ROOT, environment

HIMMELBLAU = "(x^2 + y - 11)^2 + (x + y^2 - 7)^2"
LINE = regression({"x": [0, 1, 2, 3, 4, 5, 6], "y": [1, 3, 2, 5, 4, 7, 9]})


def axis(vary, first, last, count, scale="linear"):
    return {"vary": vary, "from": first, "to": last, "count": count, "scale": scale}


def put(body, vary, value):
    *owners, field = vary.split(".") if vary.startswith(("start.", "seed")) else ["method", *vary.split(".")]
    for owner in owners:
        body = body[owner]
    body[field] = value


@pytest.mark.parametrize(
    ("body", "axes"),
    [
        (request(HIMMELBLAU, [0, 0], rate=0.02), [axis("start.x", -6, 6, 23), axis("start.y", -5, 5, 13)]),
        (
            request(
                HIMMELBLAU,
                [1, 1],
                {"max_steps": 300, "loss_tol": 1e-7, "step_tol": 1e-5},
                optimizer="momentum",
            ),
            [axis("learning_rate", 1e-4, 1, 9, "log"), axis("optimizer.momentum", 0, 0.95, 4)],
        ),
        (
            request(HIMMELBLAU, [1, 1], 50, optimizer="adam", schedule="time"),
            [axis("schedule.decay", 0, 1, 2), axis("optimizer.beta2", 0.5, 0.99, 3)],
        ),
        (request(HIMMELBLAU, [0, 0], 60, rate=0.01), [axis("seed", 0, 4, 5), axis("noise", 0, 3, 3)]),
        (request("x - ln x", [1], {"grad_tol": 1e-5}, rate=0.4), [axis("start.x", 0.1, 4, 7)]),
        (
            request(
                LINE,
                None,
                {"max_epochs": 90},
                variant="minibatch",
                schedule={"name": "constant", "warmup": 3},
            ),
            [axis("batch_size", 1, 9, 5), axis("learning_rate", 0.01, 30, 3, "log")],
        ),
        (
            request(HIMMELBLAU, [0, 0], optimizer="lbfgs"),
            [axis("optimizer.history", 1, 31, 3), axis("start.y", -4, 4, 2)],
        ),
    ],
)
def test_each_cell_equals_its_single_run(body, axes):
    answer = sweep(body | {"axes": axes, "include": ["final_params", "stopped_by"]})
    assert answer.steps.shape == tuple(each["count"] for each in axes)
    for cell in np.ndindex(answer.steps.shape):
        single = answer.request.model_dump()
        for along, index in zip(answer.axes, cell, strict=True):
            put(single, along.vary, along.values[index])
        run = post(single)
        assert (answer.steps[cell], answer.stopped_by[cell]) == (run.steps, run.stopped_by)
        np.testing.assert_array_equal(answer.final_params[cell], run.final.params)
        np.testing.assert_equal(
            answer.final_loss[cell], np.nan if run.stopped_by == "non_finite" else run.final.loss
        )


def test_a_start_outside_the_domain_spoils_its_cell_alone():
    answer = sweep(request("x - ln x", [1]) | {"axes": [axis("start.x", -1, 2, 4)]})
    np.testing.assert_allclose(answer.final_loss, [np.nan, np.nan, 1, 1])
    assert answer.steps[:2].tolist() == [0, 0]


def test_running_out_of_time_is_said():
    body = request("x^2 + y^2", [1, 1], 20_000, rate=1e-6) | {"axes": [axis("start.x", 1, 2, 50_000)]}
    answer = sweeps.sweep(SweepRequest.model_validate(body), Context(STORE, Watch(seconds=0)))
    assert not answer.complete
    assert answer.steps[0] > 0
    assert (answer.steps[-1], np.isnan(answer.final_loss[-1])) == (0, True)


@pytest.mark.parametrize(
    ("axes", "message"),
    [
        ([axis("start.z", 0, 1, 2)], "start.x"),
        ([axis("optimizer.form", 0, 1, 2)], "can't be varied"),
        ([axis("optimizer.momentum", 0, 1, 2)], "range"),
        ([axis("learning_rate", 0, 1, 2)], "range"),
        ([axis("start.x", -1, 1, 2, "log")], "positive"),
        ([axis("start.x", -1e308, 1e308, 2)], "too large"),
        ([axis("seed", 0, 1, 2)] * 2, "different"),
        ([axis("seed", 0, 1, 10**12)], "cells"),
    ],
)
def test_refusals(axes, message):
    with pytest.raises(InputError, match=message):
        sweep(request("x^2", optimizer="momentum") | {"axes": axes})


@pytest.mark.parametrize("name", sorted(FUNCTIONS.keys() - {"min", "max", "mod"}))
@pytest.mark.parametrize("cells", [256, 70])
def test_a_cell_of_a_full_or_a_padded_block_equals_its_single_run(name, cells):
    body = request(f"x^2 + y^2 + {name}(0.5 + x y / 9)", [1, 1], 25, rate=0.05, optimizer="adam")
    answer = sweep(body | {"axes": [axis("start.x", -2, 2, cells)]})
    for cell in (0, 37, cells - 1):
        single = post(body | {"start": [answer.axes[0].values[cell], 1]})
        assert answer.final_loss[cell] == single.final.loss


def test_cells_that_start_at_their_goal_converge_whatever_the_answer_includes():
    body = request("(x - 0.1)^2 + (y - 0.3)^2", [0.1, 0.3], {"max_steps": 200, "converged": True}, rate=0.2)
    body["axes"] = [axis("start.x", 0.1, 0.1 + 1e-7, 40)]
    singles = [
        request("(x - 0.1)^2 + (y - 0.3)^2", [x, 0.3], body["stop"], rate=0.2)
        for x in np.linspace(0.1, 0.1 + 1e-7, 40)
    ]
    expected = [post(single).steps for single in singles]
    assert max(expected) < 200
    assert sweep(body).steps.tolist() == expected


@pytest.mark.skipif(not hasattr(os, "fork"), reason="Needs fork.")
def test_a_forked_process_can_sweep_after_its_parent_has():
    body = request(HIMMELBLAU, [0, 0], 200, rate=0.01) | {"axes": [axis("start.x", -5, 5, 4096)]}
    script = f"""
import multiprocessing
from tests.descents import sweep
from tests.servers import ROOT, environment

def total():
    return sweep({body!r}).final_loss.sum()

before = total()
with multiprocessing.get_context("fork").Pool(1) as pool:
    assert pool.apply_async(total).get(60) == before
"""
    subprocess.run([sys.executable, "-c", script], cwd=ROOT, env=environment(), check=True)
