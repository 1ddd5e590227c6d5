"""What the landscape draws, against the API's numbers and against hand arithmetic."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.browser.playground import PHONE, function, middle

THREE = "x^2 + 2y^2 + 3z^2 + xy"


def start_handle(playground):
    return playground.page.get_by_role("button", name="Start point")


def drawn_in_space(playground, role):
    (trace,) = playground.settle().traces("#solid-paths", role)
    return np.transpose([trace["x"], trace["y"]])


def placed_by_plotly(playground, points):
    """The pixels at which Plotly itself puts points of the scene, read off its annotations."""
    marks = [{"x": x, "y": y, "z": z, "text": "x", "showarrow": False} for x, y, z in points]
    scene = playground.page.locator("#landscape-solid .js-plotly-plot")
    scene.evaluate("(plot, marks) => Plotly.relayout(plot, { 'scene.annotations': marks })", marks)
    boxes, corner = scene.locator(".annotation-text-g rect"), scene.bounding_box()
    expect(boxes).to_have_count(len(points))
    playground.settle()
    return np.array([middle(box) for box in boxes.all()]) - [corner["x"], corner["y"]]


def window(playground):
    layout = playground.layout("#landscape-ground")
    return np.array([layout["xaxis"]["range"], layout["yaxis"]["range"]])


def test_the_first_screen_draws_the_opening_runs_without_scrolling(playground, client, runs_of):
    runs = runs_of(client.get("/catalog").json()["playground"])
    page = playground.open().page
    assert playground.paths() == [run["trajectory"]["params"] for run in runs]
    for run, verdict in zip(runs, page.locator("#verdicts li").all(), strict=True):
        for words in re.split(r"-?[\d.]+e[-+]\d+", run["diagnosis"]["message"]):
            expect(verdict).to_contain_text(words)
    overflowing = page.evaluate(
        """[document.documentElement, sidebar, charts].filter(
            (part) => part.scrollHeight > part.clientHeight || part.scrollWidth > part.clientWidth).length"""
    )
    assert overflowing == 0


def test_the_minimum_is_drawn_in_its_place_on_a_grid_that_is_not_square(new_playground):
    playground = new_playground(viewport={"width": 1500, "height": 640})
    playground.open(function("(x-2)^2+10(y+1)^2", start=[-1, 1]))
    (contour,) = playground.traces("#landscape-ground")
    height = np.array(contour["z"], float)
    assert height.shape == (len(contour["y"]), len(contour["x"])) and height.shape[0] != height.shape[1]
    row, column = np.unravel_index(np.nanargmin(height), height.shape)
    cell = contour["x"][1] - contour["x"][0]
    assert [contour["x"][column], contour["y"][row]] == pytest.approx([2, -1], abs=cell)
    assert middle(playground.page.locator(".minimum")) == pytest.approx(playground.pixel(2, -1), abs=1)
    assert middle(start_handle(playground)) == pytest.approx(playground.pixel(-1, 1), abs=1)

    lowest_contour = playground.page.locator("#landscape-ground .contour-line").first
    assert middle(lowest_contour) == pytest.approx(playground.pixel(2, -1), abs=1.5)

    across, up = np.subtract(playground.pixel(1, 1), playground.pixel(0, 0))
    assert across == pytest.approx(-up, rel=0.005)

    playground.page.mouse.move(*playground.pixel(0.5, 0.5))
    shown = playground.page.locator("#landscape .readout").inner_text().replace("−", "-")
    x, y, loss = map(float, re.findall(r"= (-?[\d.]+)", shown))
    assert loss == pytest.approx((x - 2) ** 2 + 10 * (y + 1) ** 2, rel=0.01)


def test_the_start_moves_by_drag_keys_and_click_while_the_view_stays(playground, runs_of):
    page = playground.open(function("x^2 + 4y^2", 0.05, start=[3, 1])).page
    before, surfaces = window(playground), len([name for name, _ in playground.sent if name == "surfaces"])
    pixel = np.ptp(before[0]) / 500

    playground.drag(start_handle(playground), playground.pixel(1, -0.25))
    assert playground.paths()[0][0] == pytest.approx([1, -0.25], abs=2 * pixel)
    assert playground.paths() == [runs_of(playground.last_sent())[0]["trajectory"]["params"]]

    x, y = playground.paths()[0][0]
    page.keyboard.press("ArrowRight")
    page.keyboard.press("ArrowUp")
    assert playground.settle().paths()[0][0] == pytest.approx([x + 5 * pixel, y + 5 * pixel], abs=2 * pixel)
    assert "cursor" not in playground.linked()["view"]

    page.mouse.click(*playground.pixel(2, 0.5))
    assert playground.settle().paths()[0][0] == pytest.approx([2, 0.5], abs=2 * pixel)
    assert (window(playground) == before).all()
    assert len([name for name, _ in playground.sent if name == "surfaces"]) == surfaces


def test_the_lines_in_the_middle_of_a_drag_are_the_apis(playground, runs_of):
    page = playground.open(function("x^2 + 4y^2", 0.05, start=[3, 1], stop={"max_steps": 30})).page
    page.mouse.move(*middle(start_handle(playground)))
    page.mouse.down()
    with page.expect_response("**/comparisons"):  # Asked once the pointer rests.
        page.mouse.move(*playground.pixel(2, -0.5), steps=3)
    points = runs_of(playground.settle().last_sent())[0]["trajectory"]["params"]
    drawn = page.locator("#landscape-paths .trace-line").evaluate(
        """(line) => [0, line.getTotalLength()].flatMap((along) => {
            const { x, y } = line.getPointAtLength(along).matrixTransform(line.getScreenCTM());
            return [x, y];
        })"""
    )
    assert points[0] == pytest.approx([2, -0.5], abs=0.03)
    assert drawn == pytest.approx([*playground.pixel(*points[0]), *playground.pixel(*points[-1])], abs=1)


def test_a_finger_drags_the_start(new_playground):
    playground = new_playground(viewport=PHONE, has_touch=True, is_mobile=True)
    page = playground.open(function("x^2 + 4y^2", start=[3, 1])).page
    screen = page.context.new_cdp_session(page)
    steps = np.linspace(middle(start_handle(playground)), playground.pixel(1, -0.25), 4)
    for kind, (x, y) in zip(["touchStart", *["touchMove"] * 3], steps, strict=True):
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]})
    screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    assert playground.settle().paths()[0][0] == pytest.approx([1, -0.25], abs=0.05)


def test_pan_and_zoom_fetch_a_fresh_surface_and_fit_undoes_them(playground):
    page = playground.open(function("x^2 + 4y^2", start=[3, 1])).page
    before, anchor = window(playground), playground.pixel(1, 0)
    page.mouse.move(*anchor)
    page.mouse.wheel(0, -400)
    playground.settle()
    assert np.ptp(window(playground)[0]) < 0.7 * np.ptp(before[0])
    assert playground.pixel(1, 0) == pytest.approx(anchor, abs=2)

    page.mouse.down()
    page.mouse.move(anchor[0] + 60, anchor[1] - 40, steps=3)
    page.mouse.up()
    assert playground.settle().pixel(1, 0) == pytest.approx([anchor[0] + 60, anchor[1] - 40], abs=2)
    (contour,) = playground.traces("#landscape-ground")
    assert [contour["x"][0], contour["x"][-1]] == pytest.approx(window(playground)[0])
    assert playground.last_sent()["start"] == [3, 1]

    page.get_by_role("button", name="Fit the view").click()
    assert window(playground.settle()) == pytest.approx(before)


def test_a_diverging_path_leaves_with_a_marker_and_spares_the_view(playground):
    page = playground.open(function("x^2 + 4y^2", 0.05, 10, start=[3, 1])).page
    assert np.abs(window(playground)).max() < 20
    expect(page.locator("#landscape .exit")).to_have_count(1)
    expect(page.locator("#landscape .tip")).to_have_count(1)
    assert playground.layout("#curves")["yaxis"]["range"][1] < 15


def test_the_surface_is_blank_where_the_function_is_undefined(playground):
    playground.open(function("x - ln x + y^2", start=[2, 1]), {"window": {"x": [-3, 3], "y": [-3, 3]}})
    (contour,) = playground.traces("#landscape-ground")
    assert [height is None for height in contour["z"][0]] == [x <= 0 for x in contour["x"]]


def test_gradient_arrows_point_uphill(playground):
    page = playground.open(function("x^2 + y^2", start=[3, 1])).page
    page.get_by_role("button", name="Show", exact=True).click()
    page.get_by_role("menuitemcheckbox", name="Gradient arrows").click()
    field = page.locator(".field-arrows")
    strokes = re.findall(r"M([^ML]+),([^ML]+)L([^ML]+),([^ML]+)M[^M]+", field.get_attribute("d"))
    corner = page.locator("#landscape .overlay").bounding_box()
    centre = np.subtract(playground.pixel(0, 0), [corner["x"], corner["y"]])
    tails, heads = np.array(strokes, float).reshape(-1, 2, 2).transpose(1, 0, 2)
    along, outward = heads - tails, (tails + heads) / 2 - centre
    cosines = (along * outward).sum(1) / np.linalg.norm(along, axis=1) / np.linalg.norm(outward, axis=1)
    assert len(cosines) > 100 and np.median(cosines) > 0.999


def test_one_variable_has_its_curve_steps_and_tangent(playground):
    page = playground.open(function("(x-3)^2", 0.25, start=[0], stop={"max_steps": 2})).page
    (curve,) = playground.traces("#landscape-ground")
    assert curve["y"] == pytest.approx((np.array(curve["x"]) - 3) ** 2, rel=1e-4, abs=1e-6)
    assert playground.paths() == [[[0, 9], [1.5, 2.25], [2.25, 0.5625]]]
    expect(page.locator("#landscape")).to_contain_text("slope −6")
    x1, y1, x2, y2 = (float(page.locator(".tangent").get_attribute(end)) for end in ["x1", "y1", "x2", "y2"])
    across, up = np.subtract(playground.pixel(1, 3), playground.pixel(0, 9))
    assert (y2 - y1) / (x2 - x1) == pytest.approx(up / across, rel=0.01)

    page.get_by_role("textbox", name="Step", exact=True).fill("1")
    page.keyboard.press("Enter")
    expect(page.locator("#landscape")).to_contain_text("slope −3")


def test_three_variables_have_slices_and_a_principal_plane(playground, runs_of):
    request = function(THREE, 0.1, start=[1, 2, -1], stop={"max_steps": 40})
    points = np.array(runs_of(request)[0]["trajectory"]["params"])
    page = playground.open(request).page
    assert playground.paths()[0] == pytest.approx(points[:, [0, 1]])
    page.get_by_label("Vertical axis", exact=True).select_option("z")
    assert playground.settle().paths()[0] == pytest.approx(points[:, [0, 2]])

    page.get_by_label("Plane", exact=True).select_option("principal")
    drawn = np.array(playground.settle().paths()[0])
    spread = np.linalg.svd(points - points.mean(0), compute_uv=False)
    assert np.linalg.norm(drawn - drawn.mean(0), axis=0) == pytest.approx(spread[:2], rel=0.05)

    page.get_by_label("Plane", exact=True).select_option("slice")
    playground.settle().drag(start_handle(playground), playground.pixel(0.5, 1))
    assert playground.last_sent()["start"] == pytest.approx({"x": 0.5, "y": 1, "z": -1}, abs=0.03)


def test_the_surface_in_three_dimensions_carries_the_paths(playground, runs_of):
    request = function("x^2 + 4y^2", 0.05, start=[3, 1], stop={"max_steps": 30})
    trajectory = runs_of(request)[0]["trajectory"]
    playground.open(request).page.get_by_role("button", name="3D").click()
    (surface,) = playground.settle().traces("#landscape-solid")
    x, y = np.meshgrid(surface["x"], surface["y"])
    assert np.array(surface["z"]) == pytest.approx(x**2 + 4 * y**2, rel=1e-4, abs=1e-6)
    ends = [[*trajectory["params"][at], trajectory["loss"][at]] for at in (0, -1)]
    assert drawn_in_space(playground, "path ends") == pytest.approx(placed_by_plotly(playground, ends), abs=2)
    expect(start_handle(playground)).to_be_hidden()


def test_the_camera_turns_with_the_paths_travels_in_the_link_and_is_reset(playground, new_playground):
    request = function("x^2 + 4y^2", 0.1, start=[2, 0.5], stop={"max_steps": 1})
    page = playground.open(request, {"mode": "3d"}).page
    ends, before = [[2, 0.5, 5], [1.6, 0.1, 2.6]], drawn_in_space(playground, "path ends")
    x, y = middle(page.locator("#landscape-solid"))
    playground.drag(page.locator("#landscape-solid"), [x + 120, y + 30], steps=2)
    page.mouse.wheel(0, 100)
    turned = drawn_in_space(playground, "path ends")
    assert np.abs(turned - before).max() > 30
    assert turned == pytest.approx(placed_by_plotly(playground, ends), abs=2)

    other = new_playground().open(**playground.linked())
    assert placed_by_plotly(other, ends) == pytest.approx(turned, abs=2)
    page.get_by_role("button", name="Fit the view").click()
    assert drawn_in_space(playground, "path ends") == pytest.approx(before)
    assert placed_by_plotly(playground, ends) == pytest.approx(before, abs=2)


@pytest.mark.parametrize(("side", "in_sight"), [(-1, True), (1, False)])
def test_a_ridge_hides_the_path_behind_it(playground, side, in_sight):
    request = function("exp(-y^2) + 0.01x^2", 5, start=[1, 1.8 * side], stop={"max_steps": 3})
    camera = {"turn": -np.pi / 2, "tilt": 0.3}  # From low down on the side of negative y.
    playground.open(request, {"mode": "3d", "camera": camera, "window": {"x": [-4, 4], "y": [-4, 4]}})
    assert np.isfinite(drawn_in_space(playground, "path").astype(float)).all()
    assert np.isfinite(drawn_in_space(playground, "path in sight").astype(float)).any() == in_sight


def test_a_regression_marks_its_closed_form_and_keeps_column_names_as_text(playground):
    name = "<a href=x>%{y}</a>"
    data = {name: [0, 1, 1], "y": [0, 1, 2]}
    problem = {"kind": "regression", "data": data, "target": "y", "features": [name], "scaling": "none"}
    page = playground.open({"problem": problem}).page
    assert middle(page.locator(".minimum")) == pytest.approx(playground.pixel(0, 1.5), abs=1)
    expect(page.locator("#landscape")).to_contain_text("exact solution")
    expect(page.locator("#landscape-ground .ytitle")).to_contain_text(name)
    expect(page.locator("main svg a")).to_have_count(0)
    page.get_by_role("button", name="3D").click()
    assert "%{y}" in playground.settle().layout("#landscape-solid")["scene"]["yaxis"]["title"]["text"]


def test_paths_off_the_plane_cast_shadows_on_the_surface(playground):
    request = function("x^2 + 2y^2 + 3z^2", 0.1, start=[2, 1, 1], stop={"max_steps": 60})
    page = playground.open(request, {"mode": "3d"}).page
    start, shadow = placed_by_plotly(playground, [[2, 1, 9], [2, 1, 6]])
    assert drawn_in_space(playground, "path ends")[0] == pytest.approx(start, abs=2)
    assert drawn_in_space(playground, "shadow ends")[0] == pytest.approx(shadow, abs=2)
    expect(page.locator("#landscape footer")).to_contain_text("shadow")

    page.get_by_role("slider", name="Step").hover()
    page.mouse.down()
    step = int(page.get_by_role("textbox", name="Step", exact=True).input_value())
    assert 0 < step == len(drawn_in_space(playground, "path")) / 2 < 60


def test_two_fingers_zoom_about_the_point_between_them(new_playground):
    playground = new_playground(viewport=PHONE, has_touch=True, is_mobile=True)
    page = playground.open(function("x^2 + 4y^2", start=[3, 1])).page
    screen = page.context.new_cdp_session(page)
    before, (x, y) = window(playground), playground.pixel(1, 0)
    for kind, reach in [("touchStart", 30), ("touchMove", 45), ("touchMove", 60)]:
        fingers = [{"id": side + 1, "x": x + side * reach, "y": y} for side in (-1, 1)]
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
    screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    assert np.diff(window(playground.settle())) == pytest.approx(np.diff(before) / 2, rel=0.03)
    assert playground.pixel(1, 0) == pytest.approx([x, y], abs=2)
    assert playground.last_sent()["start"] == [3, 1]


def test_contours_ticks_and_paths_keep_together_in_the_middle_of_a_pan(playground):
    page = playground.open(function("x^2 + 4y^2", 0.05, start=[3, 1])).page
    parts = ["ground .contour-line", "ground .xtick:text-is('1')", "paths .trace-line"]
    marks = [page.locator(f"#landscape-{part}").first for part in parts]
    page.route("**/surfaces", lambda _: None)
    before, (x, y) = [middle(mark) for mark in marks], playground.pixel(2, -0.5)
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + 12, y + 8, steps=2)
    moves = np.subtract([middle(mark) for mark in marks], before)
    assert moves == pytest.approx(np.array([[12, 8], [12, 0], [12, 8]]), abs=1)
