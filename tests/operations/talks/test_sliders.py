"""Where a slider stops, and what it changes."""

import pytest

from descentlab import InputError
from descentlab.operations.context import Context
from descentlab.operations.talks.models import SliderRequest
from descentlab.operations.talks.sliders import sliders
from descentlab.schema.validation import validated
from descentlab.tables.storing.store import DatasetStore

VALLEY = {"kind": "function", "formula": "x^2 + k y^2", "constants": {"k": 10}}
MIXED = [{"learning_rate": 0.09}, {"optimizer": "momentum", "learning_rate": 0.02}]


def ask(slider=None, methods=MIXED, problem=VALLEY):
    body = {"request": {"problem": problem, "methods": methods}, "slider": slider}
    return sliders(validated(SliderRequest, body), Context(DatasetStore()))


def test_each_usual_slider_opens_on_the_picture_as_it_is():
    offered = {(each.vary, each.run): each.values[each.at] for each in ask().sliders}
    assert offered == {
        ("learning_rate", 0): 0.09,
        ("learning_rate", 1): 0.02,
        ("optimizer.momentum", 1): 0.9,
        ("constants.k", None): 10,
    }
    shared, *_ = ask(methods=[{"learning_rate": 0.05}] * 2).sliders
    assert shared.places == [["methods", 0, "learning_rate"], ["methods", 1, "learning_rate"]]


@pytest.mark.parametrize(
    ("slider", "values"),
    [
        ({"vary": "learning_rate", "from": 0.001, "to": 0.1, "count": 3}, [0.001, 0.01, 0.09, 0.1]),
        (
            {"vary": "learning_rate", "from": 0.04, "to": 0.12, "count": 3, "scale": "linear"},
            [0.04, 0.09, 0.12],
        ),
        ({"vary": "optimizer.momentum"}, [step / 20 for step in range(20)]),
        ({"vary": "k", "from": -0.3, "to": 0.3, "count": 7}, [-0.3, -0.2, -0.1, 0, 0.1, 0.2, 0.3]),
        ({"vary": "k", "from": 1000, "to": 1000.3, "count": 4}, [1000, 1000.1, 1000.2, 1000.3]),
    ],
)
def test_the_stops_are_round_and_include_the_present_value(slider, values):
    assert ask(slider).sliders[0].values == values


def test_a_whole_number_stops_at_whole_numbers():
    problem = {"kind": "regression", "dataset": "curve", "model": {"name": "polynomial", "degree": 3}}
    [slider] = ask({"vary": "model.degree", "from": 1, "to": 5}, [{}], problem).sliders
    assert (slider.values, slider.places) == ([1, 2, 3, 4, 5], [["problem", "model", "degree"]])


def test_what_one_run_changes_in_the_problem_has_a_slider_of_its_own():
    methods = [{}, {"changes": {"problem": {"l1": 0.5, "constants": {"k": 2}}}}]
    offered = {(each.vary, each.run): each for each in ask(methods=methods).sliders}
    assert [offered["constants.k", run].values[offered["constants.k", run].at] for run in (None, 1)] == [
        10,
        2,
    ]
    assert offered["problem.l1", 1].places == [["methods", 1, "changes", "problem", "l1"]]
    assert ask({"vary": "problem.l1"}, methods).sliders[0].places == offered["problem.l1", 1].places


def test_an_automatic_rate_is_held_while_something_else_moves():
    [method] = ask({"vary": "constants.k"}, [{"label": "Mine"}]).request["methods"]
    assert method["label"] == "Mine" and 0 < method["learning_rate"] < 0.1


@pytest.mark.parametrize(
    ("slider", "words"),
    [
        (
            {"vary": "optimizer.momentum", "run": 0},
            "They have: learning_rate, optimizer.momentum, constants.k",
        ),
        ({"vary": "learning_rate", "run": 5}, "no number called"),
        ({"vary": "optimizer.name"}, "no number called"),
        ({"vary": "optimizer.momentum", "to": 1}, "less than 1"),
        ({"vary": "k", "from": 5, "to": 1}, "from a smaller number"),
        ({"vary": "k", "from": 0, "scale": "log"}, "start above 0"),
    ],
)
def test_a_slider_that_cannot_be_is_refused(slider, words):
    with pytest.raises(InputError, match=words):
        ask(slider)
