"""The path of a fit's weights over its penalty."""

import numpy as np
import pytest

from descentlab.messages.errors import InputError
from descentlab.operations.context import Context
from descentlab.operations.explore.penalties.models import PenaltyPathRequest
from descentlab.operations.explore.penalties.paths import penalty_path
from tests.descents import STORE, descend, function, regression

GENERATOR = np.random.default_rng(1)
X = GENERATOR.normal(size=(60, 5)) @ (np.eye(5) + 0.3) + 1
Y = X @ [3, -2, 0, 0.5, 0] + 4 + GENERATOR.normal(size=60)
FIT = regression({f"x{at}": x for at, x in enumerate(X.T.tolist())} | {"y": Y.tolist()}, scaling="none")


def path_of(problem, **fields):
    return penalty_path(PenaltyPathRequest(problem=problem, **fields), Context(STORE))


@pytest.mark.parametrize("penalty", ["l2", "l1"])
def test_each_strength_meets_the_conditions_of_its_minimum(penalty):
    path = path_of(FIT, penalty=penalty)
    x, y = (X - X.mean(axis=0))[:, [int(name[1]) for name in path.parameters]], Y - Y.mean()
    for strength, w, loss in zip(path.strengths, path.weights.T, path.training_loss, strict=True):
        slope = 2 * x.T @ (x @ w - y) / len(y)
        pull = 2 * w if penalty == "l2" else np.where(w, np.sign(w), np.clip(-slope / strength, -1, 1))
        assert slope + strength * pull == pytest.approx(0, abs=1e-6)
        assert loss == pytest.approx(np.mean((x @ w - y) ** 2))
    # The range runs from a penalty that does next to nothing to one that leaves next to nothing.
    assert path.weights[:, 0] == pytest.approx(np.linalg.lstsq(x, y)[0], abs=0.05)
    assert np.abs(path.weights[:, -1]).max() < 0.1
    assert path.nonzero[-1] == (0 if penalty == "l1" else 5)


def test_the_best_strength_has_that_held_out_loss_as_a_run():
    problem = FIT | {"holdout": 0.8}
    path = path_of(problem, seed=3)
    run = descend(problem | {"l2": path.best}, seed=3, optimizer="newton")
    assert run.fit.holdout.loss == pytest.approx(path.holdout_loss.min())


@pytest.mark.parametrize("problem", [function("x^2"), FIT | {"model": "network"}, FIT | {"loss": "mae"}])
def test_a_path_needs_a_smooth_convex_fit(problem):
    with pytest.raises(InputError, match="one best fit"):
        path_of(problem)
