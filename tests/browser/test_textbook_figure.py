"""Batch, stochastic and mini-batch descent on a table, as the Data tab shows them."""

import numpy as np
import pytest
from playwright.sync_api import expect

LINE = {"kind": "regression", "dataset": "line"}


def click(playground, name):
    playground.page.get_by_role("button", name=name, exact=True).click()
    return playground.settle()


def choose_sample(playground, name):
    click(playground, "Samples").page.get_by_role("button", name=name).click()
    return playground.settle()


def test_the_data_tab_opens_on_the_textbook_figure(playground):
    opening = click(playground.open(), "Data").last_sent()
    batch, stochastic, mini = (np.array(path) @ [1, 1j] for path in playground.paths())
    turns = np.angle(np.diff(batch)[1:] / np.diff(batch)[:-1])
    assert np.abs(turns).max() < 0.2 and abs(turns.sum()) > 1
    strays = [np.abs(path[:, None] - batch).min(axis=1).mean() for path in (stochastic, mini)]
    assert strays[0] > 2 * strays[1]
    curves = playground.traces("#curves", "run")
    assert len({curve["x"][-1] for curve in curves}) == 1
    early, late = ([np.interp(at, curve["x"], curve["y"]) for curve in curves] for at in (1, 1000))
    assert early[1] < early[2] < early[0] and late[1] > 3 * late[2] > 9 * late[0]

    # The curves stay smooth under a drag.
    playground.page.mouse.move(*playground.pixel(batch[0].real, batch[0].imag))
    playground.page.mouse.down()
    playground.page.mouse.move(*playground.pixel(-3, 5), steps=4)
    assert playground.settle().paths()[0][0] == pytest.approx([-3, 5], abs=0.1)
    assert len(playground.traces("#curves", "raw")) == 2
    playground.page.mouse.up()

    raw = playground.settle().traces("#curves", "raw")
    playground.page.get_by_role("button", name="Smooth").click()
    assert [each["y"] for each in playground.traces("#curves", "run")[1:]] == [each["y"] for each in raw]

    moved = playground.last_sent()
    assert click(click(playground, "Function"), "Data").last_sent() == moved
    # The figure's runs and their short length are no way to fit the next table.
    assert choose_sample(playground, "House prices").last_sent()["stop"]["max_steps"] == 500
    assert choose_sample(playground, "Three ways down").last_sent() == opening


def test_one_click_compares_the_variants_or_the_schedules(playground):
    page = playground.open({"problem": LINE}).page
    names = page.locator("#verdicts b")
    click(playground, "Variants")
    expect(names).to_contain_text(["Batch", "Stochastic", "Mini-batch"])
    click(playground, "Schedules")
    expect(names).to_contain_text(["Constant", "Time decay", "Step decay", "Exponential decay", "Cosine"])
    assert len({curve["x"][-1] for curve in playground.traces("#curves", "run")}) == 1

    # Five verdicts don't fit in full, so a click unfolds one.
    verdicts = page.locator("#verdicts ul")
    assert verdicts.evaluate("list => list.scrollHeight <= list.clientHeight + 1")
    expect(verdicts.locator(".cure").first).to_be_hidden()
    names.first.click()
    expect(verdicts.locator(".cure").first).to_be_in_viewport(ratio=1)

    with playground.delaying("lineups"):
        page.get_by_role("button", name="Variants").click()
        page.get_by_role("button", name="Remove this run").first.click()
    assert len(playground.settle().last_sent()["methods"]) == 4


def test_runs_given_other_batches_by_hand_share_their_epochs(playground):
    page = playground.open({"problem": LINE, "methods": [{"variant": "stochastic"}] * 2}).page
    page.get_by_label("Variant", exact=True).last.select_option("minibatch")
    one, other = playground.settle().traces("#curves", "run")
    assert one["x"][-1] == other["x"][-1]
    assert (
        click(click(playground, "Explore"), "Seeds").last_sent("seeds")["stop"]["max_epochs"] == one["x"][-1]
    )


def test_successive_fits_leave_a_trail_up_to_the_cursor(playground, runs_of):
    request = {"problem": LINE | {"scaling": "none"}, "start": [0, 0], "stop": {"max_steps": 50}}
    request["methods"] = [{"learning_rate": 0.005}]
    click(playground.open(request, {"cursor": 4}), "Trail of earlier fits")
    trail = playground.traces("#fit .over", "trail")
    lines = [np.polyfit(each["x"], each["y"], 1)[::-1] for each in trail]
    assert np.array(lines) == pytest.approx(
        np.array(runs_of(request)[0]["trajectory"]["params"][:4]), abs=1e-3
    )
    assert click(playground, "Trail of earlier fits").traces("#fit .over", "trail") == []


def test_a_network_opens_on_its_principal_plane_with_its_boundary_large(playground):
    page = playground.open({"problem": LINE, "stop": {"max_steps": 50}}).page
    usual = page.locator("#fit").bounding_box()["height"]
    choose_sample(playground, "Two moons")
    expect(page.locator("#landscape .xtitle")).to_contain_text("component 1")
    assert page.locator("#fit").bounding_box()["height"] > 1.3 * usual
    page.get_by_label("Model", exact=True).select_option("logistic")
    expect(page.locator("#landscape .xtitle")).to_have_text("intercept")
    expect(page.locator("#step")).to_be_visible()
