"""Ready-made comparisons show what the textbook says of batches, and compared runs can share their epochs."""

import numpy as np
import pytest

from descentlab.operations.catalog.catalog import WORKSPACE

VARIANTS = [{"variant": name} for name in ("batch", "stochastic", "minibatch")]


def sample(name, **fields):
    return {"kind": "regression", "dataset": name, **fields}


def runs_of(client, request):
    return client.post("/comparisons", json=request).raise_for_status().json()["runs"]


def lined_up(client, problem, compare):
    lineup = client.post("/lineups", json={"problem": problem, "compare": compare}).raise_for_status().json()
    return runs_of(client, {"problem": problem} | lineup)


def epochs_of(run):
    return run["steps"] / run["steps_per_epoch"]


def mean_loss(run, first, last):
    """Between two shares of the run."""
    shares = np.array(run["trajectory"]["step"]) / run["steps"]
    return np.interp(np.linspace(first, last, 500), shares, run["trajectory"]["loss"]).mean()


def assert_small_batches_lead_and_level_off_higher(batch, stochastic, mini):
    assert epochs_of(batch) == epochs_of(stochastic) == epochs_of(mini)
    early = 2 / mini["steps"]
    assert mean_loss(stochastic, 0, early) < mean_loss(mini, 0, early) < mean_loss(batch, 0, early)
    lowest = batch["fit"]["exact"]["loss"]
    floors = [mean_loss(run, 0.5, 1) - lowest for run in (stochastic, mini)]
    assert floors[0] > 2 * floors[1] > 4 * (batch["final"]["loss"] - lowest)


def test_the_data_tab_opens_on_tilted_ovals_and_crossing_curves(client):
    runs = runs_of(client, WORKSPACE)
    assert_small_batches_lead_and_level_off_higher(*runs)
    x = np.array(client.post("/tables", json={"dataset": "tilted"}).json()["data"]["x"])
    curvatures, directions = np.linalg.eigh([[1, x.mean()], [x.mean(), (x**2).mean()]])
    assert 3 < curvatures[1] / curvatures[0] < 10 and np.abs(directions).min() > 0.5


@pytest.mark.parametrize(
    "problem",
    [sample("line"), sample("line", loss="sse"), sample("houses"), sample("many_rows")],
    ids=["line", "summed", "houses", "many rows"],
)
def test_variants_differ_as_the_textbook_says(client, problem):
    assert_small_batches_lead_and_level_off_higher(*lined_up(client, problem, "variants"))


def test_every_falling_schedule_ends_below_the_constant_rate(client):
    constant, *falling = lined_up(client, sample("houses"), "schedules")
    lowest = constant["fit"]["exact"]["loss"]
    assert len(falling) == 4
    for run in falling:
        assert run["request"]["method"]["learning_rate"] == constant["request"]["method"]["learning_rate"]
        assert mean_loss(run, 0.9, 1) - lowest < (mean_loss(constant, 0.9, 1) - lowest) / 3


def test_every_sample_can_be_lined_up(client):
    for entry in client.get("/catalog").json()["datasets"]:
        for run in lined_up(client, entry["problem"], "variants"):
            assert run["final"]["loss"] < run["trajectory"]["loss"][0], entry["id"]


def test_a_function_is_refused(client):
    answer = client.post("/lineups", json={"problem": {"kind": "function", "formula": "x^2"}})
    assert (answer.status_code, answer.json()["detail"][0]["type"]) == (422, "run.lineup_needs_data")


def test_same_epochs_replaces_the_budgets_but_not_a_length_that_is_set(client):
    request = {"problem": sample("houses"), "methods": VARIANTS, "stop": {}}
    assert len({epochs_of(run) for run in runs_of(client, request)[1:]}) == 2
    request["same_epochs"] = True
    assert len({epochs_of(run) for run in runs_of(client, request)}) == 1
    assert [run["steps"] for run in runs_of(client, request | {"stop": {"max_steps": 9}})] == [9, 9, 9]


def test_the_smoothed_loss_is_the_mean_of_the_latest_quarter(client):
    request = {
        "problem": sample("line"),
        "methods": VARIANTS[:2],
        "start": [1e9, 0],
        "stop": {"max_steps": 999},
    }
    request["methods"] = [method | {"learning_rate": 0.1} for method in request["methods"]]
    batch, stochastic = (run["trajectory"] for run in runs_of(client, request))
    loss = stochastic["loss"]
    expected = [np.mean(loss[max(-(-3 * k // 4), k - 199) : k + 1]) for k in range(1000)]
    assert stochastic["smoothed_loss"] == pytest.approx(expected, rel=1e-12)
    assert batch["smoothed_loss"] is None
