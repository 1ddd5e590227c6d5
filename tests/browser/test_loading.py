"""What opening the page and dragging cost a room's network."""

import re

import numpy as np
import pytest

from tests.browser.playground import FROM_THE_ROOM, Traffic, function, middle


def test_a_load_a_reload_and_a_drag_keep_to_their_bytes(new_playground):
    playground = new_playground(extra_http_headers=FROM_THE_ROOM)
    page, traffic = playground.page, Traffic(playground.page)
    playground.open()
    cold = traffic.take()
    assert len(cold) <= 15
    assert sum(each.received for each in cold) < 1_800_000

    page.reload()
    page.wait_for_selector("html[data-ready]", state="attached")
    playground.settle()
    warm = traffic.take()
    assert len(warm) <= 10
    assert sum(each.received for each in warm) < 60_000

    start = page.get_by_role("button", name="Start point")
    playground.drag(start, [place + 20 for place in middle(start)])
    assert np.mean([each.received for each in traffic.take() if '"axes"' in each.body]) < 5_000


@pytest.mark.parametrize("formula", ["(1-x)^2 + 100(y-x^2)^2", "1e6 + x^2 + y^4", "x y + log(x + 1) + 1/y"])
def test_the_packed_surface_is_the_documented_one(playground, client, formula):
    playground.open(
        function(formula, 1e-3, start=[1, 1], stop={"max_steps": 5}), {"window": {"x": [-2, 2], "y": [-2, 2]}}
    )
    grid = client.post("/surfaces", json=playground.last_sent("surfaces") | {"packed": False}).json()["grid"]
    [contours] = playground.traces("#landscape-ground")
    np.testing.assert_allclose(np.array(contours["z"], float), np.array(grid["height"], float), atol=1e-3)

    playground.page.get_by_role("button", name="3D", exact=True).click()
    solid = playground.page.locator("#landscape-solid .js-plotly-plot").evaluate("plot => plot.data[0].z")
    np.testing.assert_allclose(np.array(solid, float), np.array(grid["loss"], float), rtol=2e-5)


def test_the_first_picture_does_without_plotly_and_a_figure_that_needs_it_waits(playground):
    page, held = playground.page, []
    page.route("**/*plotly.min.js", lambda route: held.append(route))
    playground.open(wait=False)
    page.wait_for_selector("#landscape-ground .contour-line", state="attached")
    page.get_by_role("button", name="3D", exact=True).click()
    page.wait_for_selector("#solid-paths .trace-line", state="attached")
    assert len(held) == 1
    held[0].continue_()
    page.wait_for_selector("#landscape-solid .js-plotly-plot")


def test_each_contour_keeps_to_its_level_and_none_runs_round_a_hole(playground):
    request = function("x^2 - y^2 + 0 sqrt(x^2 + (y - 1)^2 - 0.1)", 0.01, start=[1, 0], stop={"max_steps": 1})
    playground.open(request, {"window": {"x": [-2, 2], "y": [-2, 2]}})
    [grid] = playground.traces("#landscape-ground")
    assert any(None in row for row in grid["z"])
    lines = playground.page.locator("#landscape-ground .contour-line")
    levels = []
    for path in lines.evaluate_all("lines => lines.map((line) => line.getAttribute('d'))"):
        columns, rows = np.array([place.split(",") for place in re.split("[ML]", path)[1:]], float).T
        x, y = (
            np.interp(at, range(len(grid[name])), grid[name]) for at, name in ((columns, "x"), (rows, "y"))
        )
        assert np.ptp(x**2 - y**2) < 0.01
        levels.append(np.mean(x**2 - y**2))
    assert len(levels) == 17
    assert levels == sorted(levels)
