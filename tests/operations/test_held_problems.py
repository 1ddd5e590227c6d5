"""Steps, pictures, Explore and the command line under an L1 penalty or a constraint."""

import json

import numpy as np
import pytest
from numpy.testing import assert_allclose

import descentlab
from descentlab.cli import main
from descentlab.operations.explore.basins.basins import basins
from descentlab.operations.explore.stationary.stationary import stationary_points
from descentlab.operations.surfaces.surface import surface
from tests.descents import function, request
from tests.operations.explore.asking import ask
from tests.operations.steps.asking import check, step

BOWL = function("(x - 2)^2 + (y - 0.1)^2")
WELLS = function("(x^2 - 1)^2 + y^2") | {"constraint": {"name": "box", "low": [-2, -1], "high": [0.5, 1]}}


def test_a_step_shows_its_move_and_then_the_proximal_step():
    body = request(BOWL | {"l1": 1, "constraint": {"name": "box", "high": 1.2}}, [1, 0.2], 5, rate=0.25)
    answer = step(body)
    assert_allclose([answer.gradient, answer.moved_point], [[-2, 0.2], [1.5, 0.15]])
    assert answer.next_point.tolist() == [1.2, 0]
    assert [line.name for line in answer.lines] == ["next", "moved", "cut", "g"]
    assert check(body, "(1.2, 0)").verdict == "right"
    assert check(body, "(1.5, 0.15)").slip == "no_proximal_step"


def test_an_optimizer_without_a_proximal_step_gets_the_penaltys_slope():
    answer = step(request(BOWL | {"l1": 1}, [1, -0.2], 5, rate=0.25, optimizer="momentum"))
    assert_allclose(answer.gradient, [-1, -1.6])
    assert answer.moved_point is None


@pytest.mark.parametrize(("name", "order"), [("ball", 2), ("l1_ball", 1)])
def test_a_picture_has_the_region_and_grips_that_measure_it(name, order):
    picture = ask(surface, problem=BOWL | {"constraint": {"name": name, "radius": 0.5, "center": [0, 1]}})
    allowed = picture["allowed"]
    assert_allclose(np.linalg.norm(np.c_[allowed["x"], allowed["y"]] - [0, 1], order, axis=1), 0.5)
    for grip in allowed["grips"]:
        place = np.array([grip["x"], grip["y"] - 1])
        assert grip["value"] + np.dot(grip["pull"], place) == pytest.approx(np.linalg.norm(2 * place, order))
    (lowest,) = picture["minima"]
    assert np.linalg.norm(np.subtract(lowest["params"], [0, 1]), order) == pytest.approx(0.5)


def test_a_presets_own_minima_are_not_marked():
    picture = ask(surface, problem={"kind": "function", "preset": "himmelblau", "l1": 100})
    assert [(list(each["params"]), each["source"]) for each in picture["minima"]] == [([0, 0], "search")]


def test_basins_lead_to_minima_on_the_boundary():
    view = {"x": [-2, 2], "y": [-2, 2]}
    found = ask(basins, problem=WELLS, view=view, columns=12, method={"learning_rate": 0.05})
    assert [each["kind"] for each in found["attractors"]] == ["minimum", "minimum"]
    assert_allclose([each["params"] for each in found["attractors"]], [[-1, 0], [0.5, 0]], atol=1e-6)
    assert [each["share"] for each in found["attractors"]] == [0.5, 0.5]


def test_stationary_points_outside_are_left_out():
    found = ask(stationary_points, problem=WELLS, view={"x": [-2, 2], "y": [-2, 2]})
    assert_allclose([each["params"] for each in found["points"]], [[-1, 0], [0, 0]], atol=1e-9)
    assert "boundary" in found["message"]


def test_the_command_takes_a_penalty_and_a_constraint(capsys):
    main(["run", "(x - 2)^2 + (y - 3)^2", "--l1", "1", "--constraint", "box,low=0,high=[1,null]", "--json"])
    assert json.loads(capsys.readouterr().out)["final"]["params"] == pytest.approx([1, 2.5])


@pytest.mark.parametrize(
    ("terms", "slope", "said"),
    [({"constraint": "ball"}, 0, "proximal step"), ({"l1": 1}, 0, "proximal step"), ({"l1": 1}, 1, "slope")],
)
def test_a_review_names_a_proximal_step_that_was_left_out(terms, slope, said):
    path = [np.array([-0.5, 0.6])]
    for _ in range(12):
        path.append(path[-1] - 0.1 * (2 * (path[-1] - [2, 0.1]) + slope * np.sign(path[-1])))
    assert said in descentlab.review(BOWL["formula"], path, learning_rate=0.1, **terms).message
    own = descentlab.run(BOWL["formula"], start=path[0], learning_rate=0.1, max_steps=12, **terms)
    assert descentlab.review(BOWL["formula"], own.trajectory.params, learning_rate=0.1, **terms).agrees


def test_compared_runs_can_differ_in_their_region():
    runs = descentlab.compare(BOWL["formula"], [{"constraint": "l1_ball", "radius": 1.5}, {"l1": 2}])
    assert_allclose([run.params for run in runs], [[1.5, 0], [1, 0]], atol=1e-7)
