"""No part of the page says one thing while another shows something else."""

import pytest
from playwright.sync_api import expect

from tests.browser.playground import function, middle

ROSENBROCK = {"kind": "function", "preset": "rosenbrock"}


def answer_to(playground, client, endpoint):
    return client.post(f"/{endpoint}", json=playground.settle().last_sent(endpoint)).json()


def expect_faded(locator, faded=True):
    expect(locator).to_have_css("opacity", "0.45" if faded else "1")


def test_the_tuned_rates_give_the_races_own_runs(playground, client, runs_of):
    methods = [{"optimizer": {"name": name}} for name in ("gd", "momentum", "adam")]
    playground.open(
        {"problem": ROSENBROCK, "methods": methods, "stop": {"max_steps": 500}}, {"drawer": "race"}
    )
    race = answer_to(playground, client, "races")
    playground.page.get_by_role("button", name="Use the tuned rates").click()
    runs = runs_of(playground.settle().last_sent())
    assert [(run["steps"], run["final"]["loss"]) for run in runs] == [
        (entrant["steps"], entrant["loss"]) for entrant in race["entrants"]
    ]


def test_the_best_rate_comes_with_the_steps_that_it_was_given(playground, client, runs_of):
    view = {"drawer": "rates", "explore": {"steps": 3000}}
    playground.open({"problem": ROSENBROCK, "stop": {"max_steps": 50}}, view)
    best = answer_to(playground, client, "rate-scans")["best"]
    playground.page.get_by_role("button", name="Use this rate").click()
    (run,) = runs_of(playground.settle().last_sent())
    assert (run["steps"], run["final"]["loss"]) == (best["steps"], best["loss"])


@pytest.mark.parametrize("noise", [0, 2])
def test_a_seed_gives_the_repeat_that_was_listed(playground, client, noise):
    request = function("(x^2 - 1)^2 + y^2", {"noise": noise}, start=[0.1, 1], stop={"max_steps": 40})
    seeds = answer_to(playground.open(request, {"drawer": "seeds"}), client, "seeds")
    playground.page.get_by_label("Use a seed").select_option("7")
    assert playground.settle().paths()[0][-1] == seeds["runs"][7]["params"]
    assert answer_to(playground, client, "seeds")["runs"] == seeds["runs"]


def test_old_results_look_old_while_an_answer_is_slow_and_it_can_be_cancelled(playground):
    page = playground.open(function("x^4 - x^2 + y^2", start=[1, 1]), {"drawer": "convexity"}).page
    stage, convexity = page.locator("#landscape .stage"), page.locator("#explore-convexity")
    with playground.delaying("surfaces"):
        with playground.delaying("comparisons"):
            page.get_by_role("textbox", name="Formula", exact=True).fill("x^2 + y^2")
            expect_faded(stage)
            expect_faded(convexity)
            expect(page.locator("#verdicts ul")).to_be_hidden()
            page.locator("#progress").get_by_role("button", name="Cancel").click()
            expect_faded(stage)
            page.get_by_role("button", name="Run again").click()
        expect(page.locator("#verdicts ul")).to_be_visible()
        expect(page.locator("#convexity-verdict")).to_have_attribute("data-verdict", "")
        expect_faded(stage)
    expect_faded(stage, False)
    expect(page.locator("#convexity-verdict")).to_have_attribute("data-verdict", "convex")


def test_long_work_in_a_view_can_be_cancelled_and_begun_again(playground):
    page = playground.open(function("x^2 + 4y^2", start=[1, 1]), {"drawer": "race"}).page
    race = page.locator("#explore-race")
    with playground.delaying("races"):
        page.get_by_role("textbox", name="Budget").fill("33")
        page.keyboard.press("Enter")
        expect_faded(race.locator(".listing"))
        with page.expect_event("requestfailed"):
            race.get_by_role("button", name="Cancel").click()
        expect_faded(race.locator(".listing"))
    race.get_by_role("button", name="Run again").click()
    expect(race.locator(".finding")).to_contain_text("33")
    expect_faded(race.locator(".listing"), False)


def test_the_basins_can_be_cancelled_and_begun_again(playground):
    page = playground.open(function("(x^2 - 1)^2 + y^2", 0.1, start=[1, 1], stop={"max_steps": 20})).page
    legend = page.locator("#basins-legend")
    with playground.delaying("basins"):
        page.get_by_role("button", name="Basins").click()
        with page.expect_event("requestfailed"):
            legend.get_by_role("button", name="Cancel").click()
    expect(playground.settle().page.locator("#basins-legend")).to_have_attribute("data-cells", "0")
    legend.get_by_role("button", name="Run again").click()
    expect(legend).not_to_have_attribute("data-cells", "0")


def test_the_dot_of_a_thinned_run_is_at_the_very_step(playground):
    request = function("x^2 + y^2", 1e-4, start=[3, 1], stop={"max_steps": 20_000}, max_points=10)
    page, places = playground.open(request).page, []
    for step in (500, 501, 700):
        page.get_by_role("textbox", name="Step", exact=True).fill(str(step))
        page.keyboard.press("Enter")
        point = [3 * 0.9998**step, 0.9998**step]
        assert playground.settle().paths()[0][-1] == pytest.approx(point, rel=1e-9)
        assert middle(page.locator("#landscape .tip")) == pytest.approx(playground.pixel(*point), abs=1)
        places.append(float(page.locator("#curves .tip").get_attribute("cx")))
    assert places[2] - places[0] == pytest.approx(200 * (places[1] - places[0])) != 0


def test_a_click_on_the_basins_starts_at_the_middle_of_that_cell(playground, client):
    request = {"problem": {"kind": "function", "preset": "himmelblau"}, "methods": [{"optimizer": "newton"}]}
    basins = answer_to(playground.open(request, {"mode": "basins"}), client, "basins")
    owners = basins["attractor"]
    borders = [(j, i) for j in (60, 130, 200) for i in range(5, 250) if owners[j][i] != owners[j][i + 1]]
    assert borders
    for j, i in borders[:: len(borders) // 3 + 1]:
        playground.page.mouse.click(*map(round, playground.pixel(basins["x"][i], basins["y"][j])))
        path = playground.settle().paths()[0]
        column, row = basins["x"].index(path[0][0]), basins["y"].index(path[0][1])
        assert abs(column - i) <= 1 and abs(row - j) <= 1
        assert path[-1] == pytest.approx(basins["attractors"][owners[row][column]]["params"], abs=1e-5)


def test_a_ghost_of_another_function_is_marked_and_off_the_charts(playground):
    page = playground.open(function("x^2 + y^2", 0.1, start=[3, 1])).page
    page.get_by_role("button", name="Pin this run").click()
    for formula, count in [("x^2 + 5y^2", 0), ("x^2 + y^2", 1)]:
        page.get_by_role("textbox", name="Formula", exact=True).fill(formula)
        assert len(playground.settle().traces("#curves", "ghost")) == count
        expect(page.locator(".ghosts").get_by_text("another problem")).to_have_count(1 - count)


def test_a_chord_stays_in_view_when_the_function_changes(playground):
    view = {"drawer": "convexity", "explore": {"chord": {"a": [90, 90], "b": [110, 105]}}}
    page = playground.open(function("(x-100)^2 + (y-100)^2", start=[80, 80]), view).page
    page.locator(".preset-strip [value=bowl]").click()
    playground.settle()
    expect(page.locator(".chord-handle:visible")).to_have_count(2)


def test_the_focus_stays_with_the_verdicts_after_a_cure(playground):
    page = playground.open(function("x^2", 10, start=[1], stop={"max_steps": 500})).page
    page.locator("#verdicts .cure").press("Enter")
    expect(page.locator("#verdicts li")).to_have_attribute("data-code", "minimum")
    expect(page.locator("#verdicts")).to_be_focused()
