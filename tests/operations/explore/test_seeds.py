"""Many seeds, against single runs and the statistics of noisy descent."""

import numpy as np
import pytest
from scipy.stats import chi2

from descentlab.operations.explore.basins.seeds import many_seeds
from tests.operations.explore.asking import BATCHES, LINE, ask, single


def test_the_band_is_the_quantiles_of_single_runs():
    answer = ask(many_seeds, LINE, method=BATCHES, stop={"max_epochs": 30}, seed=5, count=11)
    runs = [single(answer["request"], seed=seed) for seed in range(5, 16)]
    ranked = np.sort([run.trajectory.loss[answer["loss"]["step"]] for run in runs], axis=0)
    for name, place in (("low", 1), ("median", 5), ("high", 9)):
        assert answer["loss"][name] == pytest.approx(ranked[place], rel=1e-12)
    assert [run["params"] for run in answer["runs"]] == [run.final.params.tolist() for run in runs]
    assert (answer["varies"], answer["loss"]["step"][-1]) == (["batches"], 150)
    assert [attractor["share"] for attractor in answer["attractors"]] == [1]


def test_noise_on_a_parabola_settles_to_the_variance_of_theory():
    method = {"learning_rate": 0.1, "noise": 1}
    answer = ask(many_seeds, "x^2", start=[1], method=method, stop={"max_steps": 100}, count=800)
    variance = 0.1**2 / (1 - 0.8**2)
    assert answer["loss"]["median"][-1] == pytest.approx(variance * chi2.ppf(0.5, 1), rel=0.2)
    assert answer["loss"]["high"][-1] == pytest.approx(variance * chi2.ppf(0.9, 1), rel=0.2)


def test_random_starts_fall_to_their_own_side():
    answer = ask(many_seeds, "double_well", start="random", method={"learning_rate": 0.02})
    sides = [np.sign(run["start"][0]) for run in answer["runs"]]
    assert [answer["attractors"][run["attractor"]]["params"][0] for run in answer["runs"]] == sides
    assert [each["share"] for each in answer["attractors"]] == [sides.count(-1) / 100, sides.count(1) / 100]
    assert answer["loss"]["step"][-1] == max(run["steps"] for run in answer["runs"])
    run = single(answer["request"], start="random", seed=42)
    assert run.final.params.tolist() == answer["runs"][42]["params"]


def test_diverged_seeds_are_counted_and_not_dropped_from_the_band():
    answer = ask(many_seeds, "x^4 + x^2", start="random", method={"learning_rate": 0.3})
    lost = [1.2 * run["start"][0] ** 2 + 0.6 > 2 for run in answer["runs"]]
    assert answer["shares"]["diverged"] == np.mean(lost) > 0.2
    assert answer["loss"]["high"][-1] is None
    assert answer["loss"]["low"][-1] < 1e-12
    assert str(sum(lost)) in answer["message"]


def test_equally_low_minima_in_many_parameters_count_as_one():
    formula = "(x1^2 - 1)^2 + 0.3x1 + " + " + ".join(f"(x{i}^2 - 1)^2" for i in range(2, 6))
    answer = ask(many_seeds, formula, start="random", method={"learning_rate": 0.02}, count=60)
    ends = np.array([run["params"] for run in answer["runs"]])
    sides = [ends[ends[:, 0] < 0], ends[ends[:, 0] > 0]]
    found = [(each["share"], each["copies"]) for each in answer["attractors"]]
    assert found == [(len(side) / 60, len(np.unique(np.sign(side), axis=0))) for side in sides]


def test_a_run_with_nothing_random_says_so():
    answer = ask(many_seeds, "bowl", count=3)
    assert answer["varies"] == []
    assert answer["loss"]["low"] == answer["loss"]["high"]
    assert "Nothing in this run is random" in answer["message"]
