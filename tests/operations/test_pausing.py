"""A run whose listener blocks holds nothing that another thread needs, and shares no array with it."""

import traceback
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from descentlab.engine import descent
from descentlab.operations.context import Context
from descentlab.operations.runs import runs
from descentlab.operations.runs.models import RunRequest
from descentlab.problems import problem
from descentlab.runtime.watch import Watch
from tests.descents import STORE, post, regression, request

X = np.linspace(-1, 1, 40)
DATA = {"x": X, "y": np.sin(3 * X)}


@pytest.mark.parametrize(
    "body",
    [
        request("(1-x)^2 + 100(y-x^2)^2", [-1.2, 1], 20, rate=1e-3),
        request("x^2 + 10y^2", [1, 1], 20, noise=0.1),
        request(regression(DATA, model={"name": "network"}), stop=20, variant="minibatch", batch_size=4),
    ],
)
def test_the_same_run_finishes_while_one_is_paused_at_any_point(body, monkeypatch):
    expected = post(body).diagnosis
    for module in (descent, problem):
        monkeypatch.setattr(module, "CHUNK_NANOSECONDS", 400)
    meanwhile = {}

    def pause(_done):
        place = tuple(frame.f_code for frame, _ in traceback.walk_stack(None))
        if place not in meanwhile:
            meanwhile[place] = other.submit(post, body).result(20).diagnosis

    with ThreadPoolExecutor(1) as other:
        runs.run(RunRequest.model_validate(body), Context(STORE, Watch(listener=pause)))
    assert meanwhile
    assert all(diagnosis == expected for diagnosis in meanwhile.values())
