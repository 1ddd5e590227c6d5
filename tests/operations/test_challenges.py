"""Challenges, held against descents in NumPy and against the rate map."""

import json

import numpy as np
import pytest

import descentlab
from descentlab.cli import main
from descentlab.methods.method import Method
from descentlab.methods.optimizers import OPTIMIZERS
from descentlab.methods.schedules import SCHEDULES
from descentlab.operations.challenges.controls import controls_of
from descentlab.operations.context import Context
from descentlab.operations.explore.rates.models import RateScanRequest
from descentlab.operations.explore.rates.scans import map_rates
from descentlab.tables.storing.store import DatasetStore
from tests.browser.playground import read_fragment

VALLEY = {"start": [3, 1], "optimizer": "momentum", "learning_rate": 0.001, "max_steps": 500}


def heavy_ball(rate, momentum, steps):
    """The point on x² + 10y² after so many steps."""
    w, v = np.array([3.0, 1.0]), 0.0
    for _ in range(steps):
        v = momentum * v + [2, 20] * w
        w = w - rate * v
    return w


@pytest.fixture(scope="module")
def valley():
    return descentlab.challenge("x^2 + 10y^2", steps=80, **VALLEY)


def test_the_best_is_the_rate_maps_and_near_theorys(valley):
    assert valley.task == "Reach the minimum in 80 steps, changing only the learning rate and momentum."
    request = RateScanRequest(**dict(valley.answer.challenge.request))
    mapped = map_rates(request, Context(DatasetStore())).best
    assert valley.best.steps == mapped.steps
    # Polyak's optimum gains a factor of (√10 − 1)/(√10 + 1) a step, so eight digits take 28.
    assert 25 <= valley.best.steps <= 36
    assert not valley.answer.opening.met


def test_the_goal_is_met_exactly_when_the_point_is_there_in_time(valley):
    random, verdicts = np.random.default_rng(0), set()
    for rate, momentum in zip(random.uniform(0.01, 0.14, 40), random.uniform(0, 0.8, 40), strict=True):
        attempt = valley.attempt(learning_rate=rate, momentum=momentum)
        verdicts.add(attempt.met)
        if attempt.met:
            assert attempt.steps <= 80
            assert np.abs(heavy_ball(rate, momentum, attempt.steps)).max() < 1e-7
        else:
            assert np.abs(heavy_ball(rate, momentum, 78)).max() > 1e-9
        if attempt.steps and (gap := attempt.steps - valley.best.steps) > 0:
            assert attempt.comparison == f"That is {gap} more than the rate map's best, {valley.best.steps}."
    assert verdicts == {True, False}


def test_the_last_allowed_step_counts(valley):
    settings = {"learning_rate": 0.05, "momentum": 0.5}
    steps = valley.attempt(**settings).steps
    for goal, met in ((steps, True), (steps - 1, False)):
        assert descentlab.challenge("x^2 + 10y^2", steps=goal, **VALLEY).attempt(**settings).met == met


@pytest.mark.parametrize(
    ("change", "loc"),
    [
        ({"start": [0, 1]}, ("start", "x")),
        ({"optimizer": "newton"}, ("method", "optimizer")),
        ({"schedule": "cosine"}, ("method", "schedule")),
        ({"grad_tol": 100}, ("stop", "grad_tol")),
        ({"line_search": "exact"}, ("method", "line_search")),
        ({"seed": 1}, ("seed",)),
    ],
)
def test_any_other_change_is_refused(valley, change, loc):
    with pytest.raises(descentlab.InputError) as refusal:
        valley.attempt(**change)
    assert (refusal.value.key, refusal.value.loc[: len(loc) + 1]) == (
        "challenge.not_allowed",
        ("attempt", *loc),
    )


def test_a_local_minimum_a_saddle_and_a_crawl_meet_nothing():
    wells = descentlab.challenge("x^4 - 3x^2 + x", start=[2], optimizer="momentum", steps=400)
    local = wells.attempt(learning_rate=0.02, momentum=0.1)
    assert (local.met, local.steps, local.loss) == (False, None, pytest.approx(-1.07023, abs=1e-5))
    assert "local minimum" in local.message
    assert wells.best.loss == pytest.approx(-3.51391, abs=1e-5)
    assert "isn't at a minimum" in wells.attempt(learning_rate=1e-9).message

    saddle = descentlab.challenge("x^2 + (y^2 - 1)^2", start=[1, 0], steps=50)
    assert saddle.best is None
    assert "No setting on the rate map" in saddle.answer.notes[0]
    assert not saddle.attempt(learning_rate=0.5).met


def test_a_loss_is_judged_after_the_steps():
    challenge = descentlab.challenge("x^2 + 10y^2", steps=10, target_loss=0.01, **VALLEY)
    for rate, momentum, met in ((0.1, 0.3, True), (0.02, 0.3, False), (50, 0.9, False)):
        attempt = challenge.attempt(learning_rate=rate, momentum=momentum)
        assert attempt.loss == pytest.approx([1, 10] @ heavy_ball(rate, momentum, 10) ** 2)
        assert attempt.met == met
    patch = challenge.best.patch
    best = heavy_ball(patch["learning_rate"], patch["optimizer"]["momentum"], 10)
    assert challenge.best.loss == pytest.approx([1, 10] @ best**2)


def test_a_run_that_breaks_off_meets_no_loss():
    attempt = descentlab.challenge("ln(x)", start=[1], steps=10, target_loss=0).attempt(learning_rate=5)
    assert (attempt.met, attempt.loss) == (False, 0)
    assert "broke off" in attempt.message


@pytest.mark.parametrize("goal", ["minimum", "loss"])
@pytest.mark.parametrize("allow", [None, ["learning_rate"], ["momentum"]])
def test_suggested_goals_can_be_met_by_the_allowed_controls_and_stay_as_filled(goal, allow):
    challenge = descentlab.challenge(
        "x^2 + 10y^2", goal=goal, allow=allow, **VALLEY | {"learning_rate": 0.02}
    )
    patch = challenge.best.patch
    settings = {name: value for name, value in patch.items() if name != "optimizer"} | patch.get(
        "optimizer", {}
    )
    assert set(settings) == set(allow or ["learning_rate", "momentum"])
    attempt = challenge.attempt(**settings)
    assert attempt.met and "equals" in attempt.comparison
    filled = challenge.answer.challenge.model_dump(mode="json")
    assert (
        descentlab.challenge(filled.pop("request"), **filled).answer.challenge == challenge.answer.challenge
    )


def test_a_free_choice_of_optimizer_brings_its_own_line_search():
    challenge = descentlab.challenge("rosenbrock", allow=["optimizer", "learning_rate"], steps=60)
    assert challenge.attempt(optimizer="bfgs", learning_rate=1, line_search="wolfe").met
    with pytest.raises(descentlab.InputError, match="line_search"):
        challenge.attempt(line_search="exact")


def test_every_method_names_its_controls():
    for part, declared in (("optimizer", OPTIMIZERS), ("schedule", SCHEDULES)):
        for each in declared.values():
            controls = controls_of(Method.model_construct(**{part: each.model_construct()}))
            assert len({control.label for control in controls}) == len(controls)
    with pytest.raises(descentlab.InputError, match="no control `momentum`"):
        descentlab.challenge("x^2", allow=["momentum"])


def test_a_link_carries_its_table_and_the_server_judges_alike(tmp_path, capsys, client):
    table = tmp_path / "points.csv"
    table.write_text("x,y\n1,2\n2,3.5\n3,7\n4,8\n")
    assert main(["challenge", str(table), "--target", "y", "--lr", "0.001", "--steps", "20"]) == 0
    *words, link = capsys.readouterr().out.splitlines()
    state = read_fragment(link)
    attempt = json.loads(json.dumps(state["request"]))
    attempt["method"]["learning_rate"] = 0.45
    body = {"challenge": state["view"]["challenge"], "attempt": attempt}
    answer = client.post("/attempts", json=body).raise_for_status().json()
    assert answer["met"] and answer["task"] in words
    assert "patch" not in answer["best"]
    attempt["problem"]["l2"] = 0.1
    assert client.post("/attempts", json=body).json()["detail"][0]["loc"] == [
        "body",
        "attempt",
        "problem",
        "l2",
    ]
