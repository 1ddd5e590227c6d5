"""The "data and fit" panel, and drawing points on it."""

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.browser.playground import PHONE

THREE_POINTS = {"dataset": "three_points", "loss": "sse", "scaling": "none"}


def request(problem, *methods, **rest):
    problem = {"kind": "regression", **problem}
    return {"problem": problem, "methods": list(methods) or [{}], "stop": {"max_steps": 200}, **rest}


def line_of(trace):
    """Intercept and slope."""
    return np.polyfit(trace["x"], trace["y"], 1)[::-1]


def pixel(playground, x, y):
    return playground.page.locator("#fit .under .js-plotly-plot").evaluate(
        """(plot, [x, y]) => {
            const { xaxis, yaxis } = plot._fullLayout, { left, top } = plot.getBoundingClientRect();
            return [left + xaxis._offset + xaxis.c2p(x), top + yaxis._offset + yaxis.c2p(y)];
        }""",
        [x, y],
    )


def points(playground):
    data = playground.settle().last_sent()["problem"]["data"]
    return np.column_stack(list(data.values()))


def test_every_runs_line_follows_the_cursor(playground):
    rates = [{"learning_rate": 0.1}, {"learning_rate": 0.05}]
    playground.open(request(THREE_POINTS, *rates, start=[1, 1]), {"cursor": 0, "selected": 1})
    playground.page.get_by_label("Step forward").click()
    lines = [line_of(trace) for trace in playground.settle().traces("#fit .over", "fit")]
    np.testing.assert_allclose(lines, [[0.6, 0.8], [0.8, 0.9]])  # The gradient at (1, 1) is (4, 2).
    assert line_of(playground.traces("#fit .over", "exact")[0]) == pytest.approx([0, 1.5], abs=1e-12)
    expect(playground.page.locator("#fit-equation math")).to_contain_text("0.8+0.9")


def test_the_rows_of_the_batch_light_up(playground):
    data = {"x": [0.5, 2, 3, 5, 8], "y": [1, 3, 2, 6, 7]}
    method = {"variant": "minibatch", "batch_size": 2, "sampling": "in_order"}
    playground.open(request({"data": data}, method), {"cursor": 1})
    [lit] = playground.traces("#fit .over", "batch")
    assert (lit["x"], lit["y"]) == ([3, 5], [2, 6])


def test_several_features_get_predictions_residuals_and_coefficients(playground, client):
    asked = request({"dataset": "houses", "target": "price", "features": ["area", "rooms", "age"]})
    [run] = client.post("/comparisons", json=asked).json()["runs"]
    page, fit = playground.open(asked).page, run["fit"]
    [dots] = playground.traces("#fit .under", "rows")
    errors = np.subtract(dots["x"], dots["y"])
    assert np.sqrt(np.mean(errors**2)) == pytest.approx(fit["rmse"])
    page.get_by_role("button", name="Residuals").click()
    assert playground.settle().traces("#fit .under", "rows")[0]["y"] == pytest.approx(errors)
    page.get_by_role("button", name="Coefficients").click()
    area = page.locator(".coefficients tr", has_text="area").locator("td").last
    expect(area).to_have_text(f"{fit['coefficients']['area']:.6g}")


def test_a_classifier_shows_its_boundary(playground, client):
    asked = request({"dataset": "two_classes", "model": {"name": "logistic"}})
    fit = client.post("/comparisons", json=asked).json()["runs"][0]["fit"]
    [boundary] = playground.open(asked).traces("#fit .over", "fit")
    study, sleep = np.meshgrid(boundary["x"], boundary["y"])
    odds = fit["intercept"] + fit["coefficients"]["study"] * study + fit["coefficients"]["sleep"] * sleep
    np.testing.assert_allclose(boundary["z"], 1 / (1 + np.exp(-odds)), atol=1e-6)
    assert boundary["contours"]["start"] == 0.5
    expect(playground.page.locator("#fit .scores")).to_contain_text("accuracy")


def test_a_large_table_says_that_it_is_sampled(playground):
    playground.open(request({"dataset": "many_rows"}))
    assert len(playground.traces("#fit .under", "rows")[0]["x"]) == 1000
    expect(playground.page.locator("#fit .keys")).to_contain_text("100,000")


def test_dates_are_drawn_as_dates_in_any_time_zone(new_playground):
    data = {"day": ["2024-01-01", "2024-01-11", "2024-03-01"], "y": [1, 2, 4.5]}
    playground = new_playground(timezone_id="America/Los_Angeles").open(request({"data": data}))
    assert [day[:13] for day in playground.traces("#fit .under", "rows")[0]["x"]] == [
        f"{day}T00" for day in data["day"]
    ]


def test_points_are_added_dragged_and_removed_while_the_fit_follows(playground):
    page = playground.open(request({"dataset": "line"})).page
    page.get_by_role("button", name="Draw points").click()
    page.get_by_role("button", name="Clear").click()
    playground.settle()
    for place in ((1, 2), (5, 4), (9, 9)):
        page.mouse.click(*pixel(playground, *place))
    np.testing.assert_allclose(points(playground), [(1, 2), (5, 4), (9, 9)], atol=0.06)

    last = page.get_by_label("Point 3 at")
    last.hover()
    page.mouse.down()
    page.mouse.move(*pixel(playground, 8, 1), steps=4)
    x, y = points(playground).T
    assert (x[2], y[2]) == pytest.approx((8, 1), abs=0.06)
    assert line_of(playground.traces("#fit .over", "fit")[0]) == pytest.approx(np.polyfit(x, y, 1)[::-1])
    page.mouse.up()

    last.press("ArrowUp")
    assert points(playground)[2] == pytest.approx([x[2], y[2] + 0.1])
    assert playground.linked()["request"]["problem"]["data"]["x"] == x.tolist()
    playground.drag(page.get_by_label("Point 1 at"), pixel(playground, -1, 5))
    assert points(playground)[:, 0].tolist() == x[1:].tolist()
    page.get_by_label("Point 1 at").press("Delete")
    assert points(playground)[:, 0].tolist() == [x[2]]


def test_two_classes_are_drawn_by_touch_on_a_phone(new_playground):
    playground = new_playground(viewport=PHONE, has_touch=True).open(request({"dataset": "line"}))
    page = playground.page
    page.get_by_role("button", name="Draw points").tap()
    page.get_by_role("button", name="Classes").tap()
    page.get_by_label("Class of the next point").get_by_text("1").tap()
    page.touchscreen.tap(*pixel(playground.settle(), 1, 8))
    assert points(playground)[-1] == pytest.approx([1, 8, 1], abs=0.06)
    assert playground.traces("#fit .over", "fit")[0]["type"] == "contour"
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
