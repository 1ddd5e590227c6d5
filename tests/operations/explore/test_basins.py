"""Maps of starts, against single runs and basins that are known exactly."""

import numpy as np
import pytest

from descentlab.operations.explore.basins.basins import basins
from tests.operations.explore.asking import BATCHES, WAVE, ask, single, square

ARRIVED, UNFINISHED, DIVERGED, UNDEFINED = range(4)


def destinations(answer):
    places = np.array([attractor["params"] for attractor in answer["attractors"]])
    assert np.min(answer["attractor"]) >= 0
    return places[answer["attractor"]]


@pytest.mark.parametrize("optimizer", ["newton", "adam", "lbfgs"])
def test_cells_equal_single_runs_on_a_grid_that_is_not_square(optimizer):
    view = {"x": [-5, 4], "y": [-3, 5]}
    answer = ask(basins, "himmelblau", method={"optimizer": optimizer}, view=view, columns=7, rows=4)
    assert answer["y"] == [-2, 0, 2, 4]
    for (j, i), index in np.ndenumerate(answer["attractor"]):
        run = single(answer["request"], start=[answer["x"][i], answer["y"][j]])
        attractor = answer["attractors"][index]
        assert run.steps == answer["steps"][j][i]
        assert run.final.params == pytest.approx(attractor["params"], abs=1e-6)
        assert run.diagnosis.code == attractor["kind"]


def test_newton_on_the_cube_roots_of_one_matches_the_complex_iteration():
    """∇f = 0 is z³ = 1 here, and Newton's step is the complex one."""
    formula = "(x^4 - 6x^2y^2 + y^4)/4 - x"
    answer = ask(basins, formula, method={"optimizer": "newton"}, view=square(2), columns=48)
    z = np.add.outer(1j * np.array(answer["y"]), answer["x"])
    for _ in range(200):
        z -= (z**3 - 1) / (3 * z**2)
    assert destinations(answer) @ [1, 1j] == pytest.approx(z)
    assert [attractor["kind"] for attractor in answer["attractors"]] == ["saddle"] * 3


@pytest.mark.parametrize(
    "fields",
    [
        {"method": {"learning_rate": 0.02}},
        {"method": {"learning_rate": 0.02}, "stop": {"max_steps": 60}},
        {"method": {"learning_rate": 0.02}, "stop": {"loss_tol": 1e-4}},
        {"method": {"learning_rate": 0.02, "noise": 0.1}},
        {"method": {"learning_rate": 0.01, "optimizer": "rmsprop"}},
    ],
)
def test_runs_that_have_not_converged_are_still_sorted(fields):
    answer = ask(basins, "double_well", view=square(2), columns=10, **fields)
    assert [(each["params"], each["share"]) for each in answer["attractors"]] == [
        ([-1, 0], 0.5),
        ([1, 0], 0.5),
    ]
    assert (destinations(answer)[..., 0] == np.sign(answer["x"])).all()


def test_starts_on_the_ridge_end_at_the_saddle():
    answer = ask(basins, "double_well", view=square(1.5), columns=3, stop={"grad_tol": 1e-5})
    assert [answer["attractors"][index]["kind"] for index in answer["attractor"][0]] == [
        "minimum",
        "saddle",
        "minimum",
    ]


def test_a_run_far_from_its_minimum_is_unfinished():
    fields = {"method": {"learning_rate": 0.001}, "stop": {"max_steps": 10}}
    answer = ask(basins, "x^2 + y^2", view={"x": [1, 2], "y": [1, 2]}, columns=4, **fields)
    assert answer["shares"]["unfinished"] == 1
    assert [(each["share"], each["arrived"]) for each in answer["attractors"]] == [(1, 0)]
    assert answer["shade"][0][0] < answer["shade"][3][3]


def test_divergence_begins_where_theory_says():
    """x ← x − 0.1·(4x³ + 2x) grows once 0.4x² + 0.2 > 2."""
    answer = ask(basins, "x^4 + x^2", method={"learning_rate": 0.1}, view={"x": [-4, 4]}, columns=40)
    assert answer["y"] is None
    assert answer["outcome"] == [[DIVERGED if x**2 > 4.5 else ARRIVED for x in answer["x"]]]


@pytest.mark.parametrize(("formula", "rate"), [("x^2 + y^2", 1.1), ("x^2 - y^2", 0.1)])
def test_huge_but_finite_runs_count_as_diverged(formula, rate):
    answer = ask(
        basins, formula, method={"learning_rate": rate}, stop={"max_steps": 200}, view=square(1), columns=4
    )
    assert (answer["shares"]["diverged"], answer["attractors"]) == (1, [])


@pytest.mark.parametrize("optimizer", ["gd", "newton"])
def test_the_edge_of_the_domain_is_no_attractor(optimizer):
    answer = ask(basins, "ln x", method={"optimizer": optimizer}, stop={"max_steps": 5}, view={"x": [0, 2]})
    assert answer["attractors"] == []


@pytest.mark.parametrize("optimizer", ["momentum", "adam", "newton", "bfgs"])
def test_valleys_and_plateaus_that_run_off_to_infinity_hold_no_attractors(optimizer):
    fields = {"method": {"optimizer": optimizer}, "stop": {"max_steps": 500}, "columns": 24}
    for preset, minimum in (("beale", [3, 0.5]), ("plateau", [0, 0])):
        attractors = ask(basins, preset, **fields)["attractors"]
        assert [each["params"] for each in attractors if each["kind"] != "saddle"] == [minimum]
        assert len(attractors) <= 3


def test_runs_that_fall_for_ever_have_no_attractor_even_if_they_get_stuck():
    answer = ask(basins, "chain_rule", method={"optimizer": "bfgs"}, stop={"max_steps": 500}, columns=24)
    assert answer["shares"]["diverged"] > 0.3
    assert all(np.abs(each["params"]).max() < 100 for each in answer["attractors"])


def test_a_minimum_far_outside_the_view_is_no_divergence():
    answer = ask(basins, "(x - 1e7)^2 + y^2", view=square(1), columns=4)
    assert [(each["params"], each["arrived"]) for each in answer["attractors"]] == [([1e7, 0], 1)]


def test_starts_outside_the_domain():
    answer = ask(basins, "x - ln x", method={"learning_rate": 0.1}, view={"x": [-2, 2]}, columns=4)
    assert answer["outcome"] == [[UNDEFINED, UNDEFINED, ARRIVED, ARRIVED]]


@pytest.mark.parametrize(
    ("problem", "isolated"), [("ring", False), ("(x + y)^2", False), ("diamond", True), ("x^4 + y^2", True)]
)
def test_a_valley_floor_a_kink_or_a_flat_bottom_is_one_attractor(problem, isolated):
    answer = ask(basins, problem, view=square(1.3), method={"learning_rate": 0.02}, columns=40)
    [attractor] = answer["attractors"]
    assert (attractor["share"], attractor["isolated"]) == (1, isolated)
    assert attractor["loss"] == pytest.approx(0, abs=1e-6)


def test_more_steps_are_never_shaded_lighter():
    answer = ask(basins, "himmelblau", method={"optimizer": "newton"}, columns=32)
    steps, shade = np.ravel(answer["steps"]), np.ravel(answer["shade"])
    assert (np.diff(shade[steps.argsort()]) >= 0).all()
    assert (shade.min(), shade.max(), answer["step_range"]) == (0, 255, [steps.min(), steps.max()])


def test_a_map_sharpens_to_256():
    answer = ask(basins, "himmelblau", stop={"max_steps": 100})
    assert len(answer["x"]) <= 64
    while answer["sharper"]:
        answer = ask(basins, "himmelblau", stop={"max_steps": 100}, columns=answer["sharper"])
    assert np.shape(answer["attractor"]) == (256, 256)
    assert len(answer["attractors"]) == 4


def test_other_parameters_start_where_the_request_says():
    fields = {"start": [0.5, -0.5, 0.5], "axes": ["z", "x"], "view": {"x": [0.2, 1], "y": [-1, -0.2]}}
    answer = ask(
        basins, "(x^2-1)^2 + (y^2-4)^2 + (z^2-9)^2", columns=3, method={"learning_rate": 0.01}, **fields
    )
    assert [attractor["params"] for attractor in answer["attractors"]] == [[-1, -2, 3]]


def test_mini_batches_on_a_fit_with_several_minima():
    method = BATCHES | {"learning_rate": 0.02}
    answer = ask(basins, WAVE, method=method, stop={"max_epochs": 100}, view=square(3), columns=6)
    best = sorted(attractor["params"] for attractor in answer["attractors"][:2])
    assert np.array(best) == pytest.approx(np.array([[-1, -2], [1, 2]]), abs=0.05)
    run = single(answer["request"], start=[answer["x"][4], answer["y"][5]])
    assert run.final.params == pytest.approx(
        answer["attractors"][answer["attractor"][5][4]]["params"], abs=0.05
    )
