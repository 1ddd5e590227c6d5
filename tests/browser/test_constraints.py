"""A constraint and an L1 penalty on the page, from choosing them to dragging the region."""

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.browser.playground import function, middle


def grip_nearest(playground, x, y):
    grips = playground.page.locator(".region-handle:visible").all()
    there = np.array(playground.pixel(x, y))
    return min(grips, key=lambda grip: np.hypot(*(there - list(grip.bounding_box().values())[:2])))


def test_a_region_is_chosen_drawn_dragged_and_stepped_through(playground):
    request = function("(x - 2)^2 + 3(y - 1)^2", {"learning_rate": 0.15}, start=[-0.6, -0.5])
    page = playground.open(request).page
    expect(page.locator("#terms")).to_be_hidden()
    page.locator("#landscape").get_by_role("button", name="Show").click()
    page.get_by_text("Constraint and L1 penalty").click()
    shape = page.locator("#terms").get_by_label("Constraint")
    shape.select_option("ball")
    playground.settle()
    expect(page.locator("#verdicts")).to_contain_text("minimum on the boundary")
    assert np.hypot(*playground.paths()[0][-1]) == pytest.approx(1)
    drawn = page.locator(".boundary").bounding_box()
    assert [drawn["x"], drawn["y"]] == pytest.approx(playground.pixel(-1, 1), abs=5)

    view = playground.layout("#landscape-ground")["xaxis"]["range"]
    playground.drag(grip_nearest(playground, 0.7, 0.7), playground.pixel(0.9, 0.9))
    radius = playground.linked()["request"]["problem"]["constraint"]["radius"]
    assert radius == pytest.approx(np.hypot(0.9, 0.9), abs=0.02)
    assert np.hypot(*playground.paths()[0][-1]) == pytest.approx(radius)
    assert playground.layout("#landscape-ground")["xaxis"]["range"] == pytest.approx(view)
    expect(page.locator("#terms").get_by_label("Radius")).to_have_value(str(radius))

    shape.select_option("box")
    playground.settle()
    page.locator("#terms").get_by_label("Upper bounds").fill("0.5, inf")
    page.keyboard.press("Enter")
    playground.settle()
    assert playground.paths()[0][-1] == pytest.approx([0.5, 1])
    playground.drag(grip_nearest(playground, 0.5, 0.5), playground.pixel(0.8, 0.5))
    high = playground.linked()["request"]["problem"]["constraint"]["high"]
    assert high == [pytest.approx(0.8, abs=0.02), None]

    page.locator("#formula").fill("(x - 2)^2 + 3(y + 2)^2")
    playground.settle().settle()
    assert playground.paths()[0][-1] == pytest.approx([high[0], -1])

    diamond = request | {"problem": request["problem"] | {"constraint": {"name": "l1_ball"}}}
    playground.open(diamond, {"cursor": 2})
    expect(page.locator(".step-projection")).to_be_attached()
    expect(page.locator("#step")).to_contain_text("proj")


def test_frank_wolfe_brings_a_region_and_a_fit_takes_a_penalty(playground, runs_of):
    page = playground.open(function("(x - 2)^2 + 3(y - 1)^2", {}, start=[0, 0], stop={"max_steps": 40})).page
    page.get_by_label("Optimizer").select_option("more…")
    page.get_by_role("button", name="Frank-Wolfe").click()
    playground.settle()
    (line,) = playground.traces("#second-curve", "run")
    assert line["y"] == pytest.approx(runs_of(playground.last_sent())[0]["trajectory"]["gap"])

    fit = {"kind": "regression", "dataset": "houses"}
    playground.open({"problem": fit, "methods": [{}, {"optimizer": {"name": "svrg"}}]})
    page.locator("#pickers summary").click()
    page.locator("#pickers").get_by_label("L1 penalty").fill("100000000")
    page.keyboard.press("Enter")
    playground.settle()
    expect(page.locator("#verdicts")).to_contain_text("at zero")


def test_a_start_far_outside_the_region_is_held_where_it_was_projected(playground):
    request = function("(x - 2)^2 + y^2", 0.1, start=[0, -30])
    request["problem"]["constraint"] = {"name": "ball", "radius": 1}
    handle = playground.open(request).page.get_by_role("button", name="Start point")
    assert middle(handle) == pytest.approx(playground.pixel(0, -1), abs=2)
