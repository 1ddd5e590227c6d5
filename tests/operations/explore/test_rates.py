"""The rate finder and the race, against single runs and the theory of quadratics."""

import numpy as np
import pytest

from descentlab.operations.explore.rates.race import race
from descentlab.operations.explore.rates.scans import map_rates, scan_rates
from tests.descents import function, patched, post
from tests.operations.explore.asking import BATCHES, LINE, ask, single

VALLEY = "x^2 + 10y^2"  # Curvatures 2 and 20.
CONVERGED, UNFINISHED, DIVERGED = range(3)


def test_the_scan_finds_the_limit_and_the_best_rate_of_theory():
    answer = ask(scan_rates, VALLEY, start=[3, 1])
    assert answer["stability_limit"] == pytest.approx(2 / 20)
    assert answer["best"]["learning_rate"] == pytest.approx(2 / (2 + 20), rel=0.08)
    assert [outcome == DIVERGED for outcome in answer["outcome"]] == [rate > 0.1 for rate in answer["rates"]]


def test_final_losses_follow_the_closed_form():
    answer = ask(
        scan_rates, VALLEY + " - 5", start=[3, 1], stop={"max_steps": 20}, low=0.001, high=0.09, count=9
    )
    rates = np.array(answer["rates"])
    excess = 9 * (1 - 2 * rates) ** 40 + 10 * (1 - 20 * rates) ** 40
    assert (rates[0], rates[-1]) == (0.001, 0.09)
    assert answer["final_loss"] == pytest.approx(excess - 5)
    assert (answer["loss_axis"]["offset"], answer["loss_axis"]["log"]) == (pytest.approx(-5), True)
    assert answer["drawn_loss"] == pytest.approx(excess)
    assert not answer["best"]["converged"]


@pytest.mark.parametrize(("problem", "method"), [("rosenbrock", {"optimizer": "adam"}), (LINE, BATCHES)])
def test_rates_equal_single_runs(problem, method):
    answer = ask(scan_rates, problem, method=method, stop={"max_steps": 300}, count=6)
    for rate, steps, loss in zip(answer["rates"], answer["steps"], answer["final_loss"], strict=True):
        run = single(answer["request"], learning_rate=rate)
        assert run.steps == steps
        assert loss is None or loss == pytest.approx(run.final.loss, rel=1e-9)


def test_the_range_does_not_move_with_the_users_rate_nor_does_a_tolerance_favour_tiny_rates():
    usual = ask(scan_rates, VALLEY, start=[3, 1])
    other = ask(scan_rates, VALLEY, start=[3, 1], method={"learning_rate": 1e-6}, stop={"step_tol": 0.1})
    assert (other["rates"], other["best"]) == (usual["rates"], usual["best"])


def test_a_rate_that_converges_beats_one_that_is_low_by_chance():
    fields = {"start": [1.5, 1.5], "method": {"optimizer": "newton"}, "stop": {"max_steps": 500}}
    answer = ask(scan_rates, "(x^4 - 6x^2y^2 + y^4)/4 - x", **fields)
    assert answer["best"]["learning_rate"] == pytest.approx(1, rel=0.1)


def test_no_best_rate_when_all_diverge():
    answer = ask(scan_rates, VALLEY, start=[3, 1], low=1, high=10)
    assert answer["best"] is None
    assert set(answer["drawn_loss"]) == {None}


def test_the_map_agrees_with_polyak():
    answer = ask(map_rates, VALLEY, start=[3, 1])
    rates, momenta, best = np.array(answer["rates"]), np.array(answer["momenta"]), answer["best"]
    limits = 2 * (1 + momenta) / 20
    assert (answer["replaced"], answer["setting"]) == (True, "momentum")
    assert answer["stability_limits"] == pytest.approx(limits)
    diverged, beyond = np.array(answer["outcome"]) == DIVERGED, rates / limits[:, None]
    assert diverged[beyond > 1.01].all()
    assert not diverged[beyond < 0.99].any()
    assert best["momentum"] == pytest.approx(((10**0.5 - 1) / (10**0.5 + 1)) ** 2, abs=0.07)
    assert best["learning_rate"] == pytest.approx(4 / (20**0.5 + 2**0.5) ** 2, rel=0.2)
    assert post(patched(answer["request"], {"method": best["patch"]})).steps == best["steps"]
    assert (
        answer["shade"][answer["momenta"].index(best["momentum"])][
            answer["rates"].index(best["learning_rate"])
        ]
        == 0
    )


def test_adams_map_varies_beta1():
    answer = ask(
        map_rates, LINE, method={"optimizer": {"name": "adam", "beta2": 0.9}}, stop={"max_steps": 30}, count=5
    )
    optimizer = {"name": "adam", "beta1": answer["momenta"][7], "beta2": 0.9}
    run = single(answer["request"], learning_rate=answer["rates"][3], optimizer=optimizer)
    assert (answer["setting"], answer["stability_limits"]) == ("beta1", None)
    assert answer["final_loss"][7][3] == pytest.approx(run.final.loss, rel=1e-12)


def test_the_race_tunes_as_well_as_a_fine_search():
    answer = ask(race, VALLEY, start=[3, 1], methods=[{"learning_rate": 0.001}], budget=20)
    [entrant] = answer["entrants"]

    def loss(rate):
        return 9 * (1 - 2 * rate) ** 40 + 10 * (1 - 20 * rate) ** 40

    assert entrant["loss"] == pytest.approx(loss(entrant["method"]["learning_rate"]))
    assert entrant["loss"] < 1.5 * loss(np.linspace(0.001, 0.1, 2000)).min()
    assert (entrant["untuned_rate"], entrant["untuned_loss"]) == (0.001, pytest.approx(loss(0.001)))
    assert entrant["cost"] == list(range(21))


@pytest.mark.parametrize("budget", [1, 25])
def test_line_searches_and_hessians_are_paid_for(budget):
    methods = [{"optimizer": name} for name in ("gd", "newton", "bfgs")] + [{"line_search": "exact"}]
    answer = ask(race, "rosenbrock", start=[-1.2, 1], methods=methods, budget=budget)
    problem = function("(1 - x)^2 + 100(y - x^2)^2")
    for entrant in answer["entrants"]:
        request = {"problem": problem, "start": [-1.2, 1], "method": entrant["method"]}
        run, further = (post(request | {"stop": {"max_steps": entrant["steps"] + more}}) for more in (0, 1))
        spent, next_spent = (
            max(each.function, each.gradient) + 2 * each.hessian
            for each in (run.evaluations, further.evaluations)
        )
        assert entrant["loss"] == entrant["curve"][-1] == pytest.approx(run.final.loss, rel=1e-9, abs=1e-25)
        assert entrant["spent"] == entrant["cost"][-1] == spent <= budget
        assert entrant["converged"] or next_spent > budget


def test_on_data_all_see_the_same_rows():
    answer = ask(race, LINE | {"scaling": "none"}, methods=[{}, BATCHES, {"variant": "stochastic"}], budget=3)
    assert answer["rows_seen"] == 120
    assert [(each["steps"], each["spent"]) for each in answer["entrants"]] == [(3, 3), (15, 3), (120, 3)]


def test_among_those_that_converge_the_cheapest_wins_and_ties_share_a_rank():
    methods = [{"optimizer": name} for name in ("gd", "newton", "gd")]
    answer = ask(race, VALLEY, start=[3, 1], methods=methods, budget=500)
    assert [each["rank"] for each in answer["entrants"]] == [2, 1, 2]
    assert answer["entrants"][1]["method"]["learning_rate"] == 1


def test_applying_the_tuned_rates_changes_nothing():
    methods = [{"optimizer": name} for name in ("gd", "adam", "lbfgs")]
    tuned = [each["method"] for each in ask(race, "himmelblau", methods=methods)["entrants"]]
    assert [each["method"] for each in ask(race, "himmelblau", methods=tuned)["entrants"]] == tuned


def test_a_map_of_costly_runs_is_coarse_and_still_made_of_true_runs():
    stop = {"max_steps": 50_000_000, "converged": True}
    found = ask(map_rates, "x^2", start=[1], stop=stop, low=0.01, high=0.9)
    assert (len(found["momenta"]), len(found["rates"])) == (5, 8)
    assert found["steps"][0][-1] == single(found["request"], optimizer="gd", learning_rate=0.9).steps
