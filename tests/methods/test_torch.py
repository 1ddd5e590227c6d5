import json
from pathlib import Path

import numpy as np
import pytest

from tests.descents import descend

FIGURES = json.loads(Path(__file__).with_name("torch_figures.json").read_text())


@pytest.mark.parametrize(
    "run",
    FIGURES["runs"],
    ids=lambda run: "-".join(map(str, [*run["optimizer"].values(), run["schedule"]["name"]])),
)
def test_follows_torch(run):
    method = {key: run[key] for key in ("optimizer", "rate", "schedule")}
    answer = descend(FIGURES["formula"], FIGURES["start"], FIGURES["steps"][-1], **method)
    np.testing.assert_allclose(answer.trajectory.params[FIGURES["steps"]], run["points"], rtol=0, atol=1e-10)


def test_all_twelve_are_covered():
    assert len({run["optimizer"]["name"] for run in FIGURES["runs"]}) == 12
