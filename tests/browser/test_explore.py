"""The Explore views: what each draws is what the API says, and a click does what the picture shows."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.browser.playground import PHONE

DRAWER_PAGES = ["rates", "race", "seeds", "stationary", "convexity"]
WAVE = {
    "kind": "regression",
    "data": {"x": [-2, -1, 0.5, 1, 2, 3], "y": [0.8, -0.9, 0.8, 0.9, -0.7, -0.3]},
    "model": {"name": "formula", "formula": "a sin(b x)"},
}

# The hue of the newest map at points of the landscape, read from the image as it lies on the screen.
HUES_ON_SCREEN = """async (pixels) => {
    const drawn = [...document.querySelectorAll("#landscape-ground image")].at(-1);
    const image = new Image();
    image.src = drawn.href.baseVal;
    await image.decode();
    const context = new OffscreenCanvas(image.width, image.height).getContext("2d");
    context.drawImage(image, 0, 0);
    const box = drawn.getBBox(), toImage = drawn.getScreenCTM().inverse();
    return pixels.map(([x, y]) => {
        const at = new DOMPoint(x, y).matrixTransform(toImage);
        const column = Math.floor(((at.x - box.x) / box.width) * image.width);
        const row = Math.floor(((at.y - box.y) / box.height) * image.height);
        const [r, g, b] = context.getImageData(column, row, 1, 1).data;
        return (Math.atan2(Math.sqrt(3) * (g - b), 2 * r - g - b) * 180) / Math.PI;
    });
}"""


def request(problem="himmelblau", *methods, **fields):
    if isinstance(problem, str):
        problem = {"kind": "function", ("preset" if problem.isalpha() else "formula"): problem}
    stop = {"max_steps": 200, "converged": True}
    return {"problem": problem, "methods": list(methods) or [{}], "stop": stop, **fields}


def answer_to(playground, client, endpoint):
    return client.post(f"/{endpoint}", json=playground.last_sent(endpoint)).json()


def chart_pixel(playground, within, x, y):
    return playground.page.locator(f"{within} .js-plotly-plot").evaluate(
        """(plot, [x, y]) => {
            const { xaxis, yaxis } = plot._fullLayout, { left, top } = plot.getBoundingClientRect();
            return [left + xaxis._offset + xaxis.c2p(x), top + yaxis._offset + yaxis.c2p(y)];
        }""",
        [x, y],
    )


def centres(playground, selector):
    """Where on the screen the landscape's glyphs stand."""
    script = "glyphs => glyphs.map(glyph => [glyph.getScreenCTM().e, glyph.getScreenCTM().f])"
    return np.array(playground.page.locator(f"#landscape {selector}").evaluate_all(script))


def open_page(playground, name):
    playground.page.get_by_role("button", name="Explore", exact=True).click()
    playground.page.locator("#drawer").get_by_role("button", name=name, exact=True).click()
    return playground.settle()


def test_nothing_is_asked_until_a_view_is_opened(playground):
    ours = {"basins", "rate-scans", "rate-maps", "races", "seeds", "stationary-points", "chords", "convexity"}
    assert not ours & {endpoint for endpoint, _ in playground.open().sent}


def test_basins_sharpen_and_show_the_apis_map(playground, client):
    playground.open(request("himmelblau", {"optimizer": {"name": "newton"}}))
    playground.page.get_by_role("button", name="Basins").click()
    expect(playground.page.locator("#basins-legend")).to_have_attribute("data-cells", "256")
    assert "columns" not in next(body for endpoint, body in playground.settle().sent if endpoint == "basins")
    basins = answer_to(playground, client, "basins")

    labels = np.array(basins["attractor"])
    cells = [(j, i) for j in range(10, 256, 20) for i in range(10, 256, 20)]
    cells = [(j, i) for j, i in cells if np.ptp(labels[j - 1 : j + 2, i - 1 : i + 2]) == 0]
    (left, bottom), (right, top) = (playground.pixel(basins["x"][k], basins["y"][k]) for k in (0, -1))
    pixels = [[left + i / 255 * (right - left), bottom + j / 255 * (top - bottom)] for j, i in cells]
    hues = np.exp(1j * np.radians(playground.page.evaluate(HUES_ON_SCREEN, pixels)))
    owners = np.array([labels[cell] for cell in cells])
    minima = np.array([hues[owners == index].mean() for index in range(4)])
    assert (np.abs(minima) > 0.97).all()
    assert (np.abs(hues[owners < 4, None] - minima).argmin(axis=1) == owners[owners < 4]).all()
    places = [playground.pixel(*attractor["params"]) for attractor in basins["attractors"]]
    assert np.sort(centres(playground, ".glyph"), axis=0) == pytest.approx(np.sort(places, axis=0), abs=1)


def test_a_click_on_a_basin_gives_the_run_that_it_shows_and_a_zoom_a_new_map(playground, client):
    playground.open(request(), {"mode": "basins"})
    basins, asked = answer_to(playground, client, "basins"), playground.last_sent("basins")
    playground.page.mouse.click(*playground.pixel(basins["x"][70], basins["y"][180]))
    goal = basins["attractors"][basins["attractor"][180][70]]["params"]
    assert playground.settle().paths()[0][-1] == pytest.approx(goal, abs=1e-5)
    assert playground.last_sent("basins") == asked

    playground.page.get_by_role("button", name="Zoom in").click()
    zoomed = playground.settle().last_sent("basins")
    assert zoomed["view"]["x"] == pytest.approx(playground.layout("#landscape-ground")["xaxis"]["range"])
    assert np.ptp(zoomed["view"]["x"]) < np.ptp(asked["view"]["x"])
    assert zoomed["columns"] == 256


def test_the_rate_finder_draws_the_scan_and_applies_a_rate(playground, client):
    open_page(playground.open(request("x^2 + 10y^2", start=[3, 1])), "Rate finder")
    scan = answer_to(playground, client, "rate-scans")
    [steps], [loss] = playground.traces("#rate-steps", "steps"), playground.traces("#rate-loss", "loss")
    assert (steps["x"], loss["y"]) == (scan["rates"], scan["drawn_loss"])
    assert steps["y"] == [
        None if end else count for end, count in zip(scan["outcome"], scan["steps"], strict=True)
    ]
    assert playground.layout("#rate-steps")["shapes"][-1]["x0"] == pytest.approx(0.1)

    playground.page.mouse.click(*chart_pixel(playground, "#rate-steps", scan["rates"][40], 100))
    assert playground.settle().last_sent()["methods"][0]["learning_rate"] == scan["rates"][40]
    playground.page.keyboard.press("ArrowRight")
    assert playground.settle().last_sent()["methods"][0]["learning_rate"] == scan["rates"][41]
    playground.page.get_by_role("button", name="Use this rate").click()
    assert len(playground.settle().paths()[0]) == scan["best"]["steps"] + 1
    assert [endpoint for endpoint, _ in playground.sent].count("rate-scans") == 1


def test_a_click_on_the_map_applies_rate_and_momentum(playground, client):
    method = {"optimizer": {"name": "rmsprop", "rho": 0.9}}
    playground.open(request("x^2 + 10y^2", method, start=[3, 1]), {"drawer": "rates"})
    chart = answer_to(playground, client, "rate-maps")
    [drawn] = playground.traces("#rate-map", "map")
    assert drawn["z"] == np.where(np.array(chart["outcome"]) == 0, chart["shade"], None).tolist()

    rate, momentum = chart["rates"][70], chart["momenta"][20]
    playground.page.mouse.click(*chart_pixel(playground, "#rate-map", rate, momentum))
    applied = {"optimizer": {"name": "momentum", "momentum": momentum}, "learning_rate": rate}
    assert playground.settle().last_sent()["methods"] == [applied]
    assert len(playground.paths()[0]) == chart["steps"][20][70] + 1
    playground.page.keyboard.press("ArrowUp")
    assert playground.settle().last_sent()["methods"][0]["optimizer"]["momentum"] == chart["momenta"][21]


def test_the_race_ranks_the_runs_and_applies_their_rates(playground, client):
    methods = [{"optimizer": {"name": name}} for name in ("gd", "adam", "newton")]
    open_page(playground.open(request("rosenbrock", *methods)), "Fair race")
    budget = playground.page.get_by_role("textbox", name="Budget")
    budget.fill("80")
    budget.press("Enter")
    race = answer_to(playground.settle(), client, "races")
    drawn = [(trace["x"], trace["y"]) for trace in playground.traces("#race-chart")]
    assert (race["budget"], drawn) == (80, [(each["cost"], each["drawn"]) for each in race["entrants"]])
    expect(playground.page.locator("#explore-race .winner")).to_contain_text("Newton")

    playground.page.get_by_role("button", name="Use the tuned rates").click()
    rates = [method["learning_rate"] for method in playground.settle().last_sent()["methods"]]
    assert rates == [each["method"]["learning_rate"] for each in race["entrants"]]
    expect(playground.page.get_by_role("button", name="These rates are in use")).to_be_visible()


def test_seeds_show_the_band_and_the_shares(playground, client):
    noisy = {"learning_rate": 0.05, "noise": 2}
    open_page(playground.open(request("(x^2 - 1)^2 + y^2", noisy, start=[0, 1])), "Seeds")
    seeds = answer_to(playground, client, "seeds")
    assert (seeds["varies"], len(seeds["attractors"])) == (["noise"], 2)
    for name in ("low", "median", "high"):
        assert playground.traces("#seeds-chart", name)[0]["y"] == seeds["drawn"][name]
    shares = [f"{attractor['share']:.0%}" for attractor in seeds["attractors"]]
    expect(playground.page.locator("#explore-seeds .share")).to_have_text(shares)

    playground.page.get_by_role("checkbox", name="Random starts").check()
    assert playground.settle().last_sent("seeds")["start"] == "random"
    starts = playground.page.locator(".seed-starts").evaluate_all(
        "all => all.map(path => path.getAttribute('d'))"
    )
    assert "".join(starts).count("M") == 100


def test_stationary_points_are_marked_where_they_are(playground, client):
    open_page(playground.open(request()), "Stationary")
    points = answer_to(playground, client, "stationary-points")["points"]
    assert len(points) == 9
    for kind in ("minimum", "saddle", "maximum"):
        places = [playground.pixel(*point["params"]) for point in points if point["kind"] == kind]
        assert centres(playground, f".{kind}-glyph") == pytest.approx(np.array(places), abs=1)
    assert playground.page.locator("#landscape line.axis.down").count() == 4 + 2

    playground.page.get_by_role("button", name="Maximum").press("Enter")
    expect(playground.page.locator("#explore-stationary .card")).to_contain_text("λ = −45.61")
    playground.page.get_by_role("button", name="Close").click()
    expect(playground.page.locator("#landscape .glyph")).to_have_count(0)


def test_a_chord_follows_its_handles_and_shows_both_sides(playground, client):
    view = {
        "drawer": "convexity",
        "window": {"x": [-2, 2]},
        "explore": {"chord": {"a": [1.5], "b": [0.5], "t": 0.25}},
    }
    page = playground.open(request("x^3", start=[1]), view).page
    expect(page.locator("#inequality b")).to_have_text(["0.4219", "0.9375"])
    expect(page.locator("#inequality .relation")).to_have_text("≤")

    playground.drag(page.get_by_role("button", name="End x′ of the chord"), playground.pixel(-1.5, 0))
    chord = answer_to(playground, client, "chords")
    assert chord["b"] == pytest.approx([-1.5], abs=0.03)
    lines = [
        page.locator(f"#chord-chart .line.of-{name}").get_attribute("d") for name in ("function", "chord")
    ]
    heights, values = (
        np.array(re.findall(r",([\d.]+)", "".join(lines)), float),
        chord["function"] + chord["chord"],
    )
    slope, offset = np.polyfit(values, heights, 1)
    assert slope < 0
    assert heights == pytest.approx(slope * np.array(values) + offset, abs=0.1)
    expect(page.locator("#inequality .relation")).to_have_text(">")

    page.get_by_role("button", name="End x of the chord").press("ArrowLeft")
    assert playground.settle().last_sent("chords")["a"][0] < 1.5
    page.get_by_role("button", name="Show that chord").click()
    found = answer_to(playground, client, "convexity")["counterexample"]
    assert playground.linked()["view"]["explore"]["chord"] == {name: found[name] for name in "abt"}


def test_a_refusal_is_shown_and_nonsense_in_a_link_is_ignored(playground):
    nonsense = {"chord": {"a": "x", "b": [1], "t": 7}, "seeds": "many", "point": [], "budget": 10**12}
    page = playground.open(request(), {"drawer": "race", "explore": nonsense}).page
    expect(page.locator("#explore-race .error")).to_contain_text("The budget can be at most")
    page.get_by_role("button", name="Convexity").click()
    expect(page.locator("#inequality b")).to_have_count(2)


@pytest.mark.parametrize("problem", [WAVE, "x1^2 + x2^2 - x3^2 + x3^4"], ids=["data", "three variables"])
def test_every_page_fits_a_phone_in_korean(new_playground, problem):
    playground = new_playground(viewport=PHONE, locale="ko", color_scheme="dark")
    page = playground.open(
        request(problem, stop={"max_steps": 20}), {"mode": "basins", "drawer": "rates"}
    ).page
    for name in DRAWER_PAGES:
        page.locator(f"#drawer header button[value={name}]").click()
        expect(
            playground.settle().page.locator(f"#explore-{name} :is(.js-plotly-plot, tbody tr, .side)").first
        ).to_be_visible()
        assert page.locator(f"#explore-{name} .error:visible").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    assert playground.traces("#landscape-ground", "basins")


def test_long_work_shows_its_progress_until_its_view_is_closed(playground):
    page = playground.open(request("sin(x) + cos(y) + exp(sin(xy))", {"noise": 1})).page
    open_page(playground, "Rate finder")
    bar = page.locator("#explore-rates progress:visible")
    expect(bar).to_have_count(0)
    page.locator("#explore-rates").get_by_role("textbox", name="Steps").fill("1000000")
    page.keyboard.press("Enter")
    expect(bar.first).to_be_visible()
    assert 0 <= bar.first.evaluate("bar => bar.value") < 1
    with page.expect_event("requestfailed"):
        page.locator("#drawer").get_by_role("button", name="Close").click()
