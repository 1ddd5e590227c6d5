"""The charts against time, and playback's cursor through them."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.playground import function, middle

LINE = {"x": list(range(20)), "y": [2 * x + (-1) ** x for x in range(20)]}


def test_each_quantity_is_the_apis(playground, runs_of):
    halving = {"learning_rate": 0.1, "schedule": {"name": "step", "factor": 0.5, "every": 2}}
    request = function("x^2 + 4y^2 + 1", halving, 0.05, start=[3, 1], stop={"max_steps": 30})
    trajectories = [run["trajectory"] for run in runs_of(request)]
    page = playground.open(request).page
    assert playground.traces("#second-curve")[0]["y"][:4] == [0.1, 0.1, 0.05, 0.05]
    assert [trace["name"] for trace in playground.traces("#curves")] == [
        "Gradient descent · Step decay",
        "Gradient descent · Constant",
    ]
    for quantity in ["loss", "grad_norm", "learning_rate"]:
        page.get_by_role("combobox", name="First chart").select_option(quantity)
        drawn = [(trace["x"], trace["y"]) for trace in playground.traces("#curves")]
        assert drawn == [(trajectory["step"], trajectory[quantity]) for trajectory in trajectories]
    page.get_by_role("combobox", name="First chart").select_option("params")
    assert [trace["y"] for trace in playground.traces("#curves")] == [
        list(column) for column in zip(*trajectories[0]["params"], strict=True)
    ]


def test_the_rate_chart_shows_the_step_that_a_line_search_took(playground):
    request = function(
        "(x1^2+10x2^2)/2", {"line_search": "exact"}, 0.05, start=[10, 1], stop={"max_steps": 3}
    )
    page = playground.open(request).page
    page.get_by_role("combobox", name="First chart").select_option("learning_rate")
    expect(page.locator("#curves")).to_contain_text("the factor that it chose")
    searched, plain = (trace["y"] for trace in playground.traces("#curves"))
    assert searched == [round(2 / 11, 6)] * 3 + [None]
    assert plain == [0.05] * 4


@pytest.mark.parametrize(("formula", "rate", "lowest"), [("x^2", 0.5, 0), ("x^2-1", 0.25, -1)])
def test_the_loss_curve_shows_zero_and_negative_values(playground, formula, rate, lowest):
    page = playground.open(function(formula, rate, start=[2])).page
    losses = playground.traces("#curves")[0]["y"]
    axis = playground.layout("#curves")["yaxis"]
    assert min(losses) == pytest.approx(lowest)
    assert axis["type"] == "linear" and axis["range"][0] < lowest
    expect(page.locator("#curves")).to_contain_text("a log axis can't show 0 or less")

    page.get_by_role("button", name="Plot f − f*").click()
    assert playground.traces("#curves")[0]["y"] == pytest.approx([loss - lowest for loss in losses])
    assert playground.layout("#curves")["yaxis"]["type"] == "log"


def test_a_fit_is_plotted_against_epochs_rows_or_steps_with_its_holdout(playground, runs_of):
    problem = {"kind": "regression", "data": LINE, "holdout": 0.2}
    request = {
        "problem": problem,
        "methods": [{"variant": "minibatch", "batch_size": 4}],
        "stop": {"max_epochs": 2},
    }
    trajectory = runs_of(request)[0]["trajectory"]
    page = playground.open(request).page
    training, holdout = playground.traces("#curves")
    assert (training["y"], holdout["y"]) == (trajectory["loss"], trajectory["holdout_loss"])
    assert training["x"] == [step / 4 for step in range(9)]
    for clock, unit in [("rows", 4), ("steps", 1)]:
        page.get_by_label("Time axis").select_option(clock)
        assert playground.traces("#curves")[0]["x"] == [step * unit for step in range(9)]


def test_playback_moves_one_cursor_through_the_panels(playground):
    page = playground.open(function("x^2 + y^2", 0.25, start=[4, 2], stop={"max_steps": 6})).page
    step = page.get_by_role("textbox", name="Step", exact=True)
    for key in ["ArrowRight"] * 4 + ["ArrowLeft"]:
        page.keyboard.press(key)
    expect(step).to_have_value("2")
    assert playground.paths() == [[[4, 2], [2, 1], [1, 0.5]]]
    assert middle(page.locator("#landscape .tip")) == pytest.approx(playground.pixel(1, 0.5), abs=1)
    for chart in ["#curves", "#second-curve"]:
        dots = page.locator(f"{chart} .trace-dots").get_attribute("d")
        left_edge, height = map(float, re.findall(r"M([^,]+),([^a]+)", dots)[2])
        tip = [float(page.locator(f"{chart} .tip").get_attribute(name)) for name in ("cx", "cy")]
        assert tip == pytest.approx([left_edge + 2.25, height], abs=0.2)
    assert playground.linked()["view"]["cursor"] == 2

    page.get_by_role("slider", name="Step", exact=True).fill("1")
    assert playground.paths() == [[[4, 2], [2, 1]]]
    page.keyboard.press("Space")
    expect(step).to_have_value("6")
    expect(page.get_by_role("button", name="Play", exact=True)).to_be_visible()
    assert len(playground.paths()[0]) == 7


def test_a_fall_without_end_stays_within_what_svg_can_place(playground):
    playground.open(function("x^3", 0.1, start=[-2], stop={"max_steps": 20}))
    assert min(loss for loss in playground.traces("#curves")[0]["y"] if loss is not None) < -1e15
    outline = playground.page.locator("#curves .trace-line").get_attribute("d")
    assert 1e4 < max(abs(float(pixel)) for pixel in re.split("[ML,]", outline)[1:]) <= 1e5


def test_a_point_of_a_curve_tells_its_value_and_a_click_goes_to_its_step(playground):
    page = playground.open(function("x^2", 0.1, 0.25, start=[4], stop={"max_steps": 6}), {"cursor": 2}).page
    point = middle(page.locator("#curves .tip").last)
    page.get_by_role("button", name="To the end").click()
    page.mouse.move(*point)
    expect(page.locator("#curves .readout")).to_contain_text("2: 1")  # (4 × 0.5²)²
    page.mouse.click(*point)
    assert playground.linked()["view"] == {"cursor": 2, "selected": 1}


def test_a_loss_that_falls_until_it_is_rounded_to_zero_keeps_the_log_axis(playground):
    playground.open(function("(x - 1)^2", 0.25, start=[2]) | {"stop": {"max_steps": 80}})
    assert playground.traces("#curves")[0]["y"][-1] == 0
    assert playground.layout("#curves")["yaxis"]["type"] == "log"
