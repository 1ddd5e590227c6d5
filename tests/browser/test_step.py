import csv
import json
import math
import re

import pytest
from playwright.sync_api import expect

from tests.browser.playground import PHONE


def comparison(formula, start, *methods, steps=20):
    problem = {"kind": "function", "formula": formula}
    return {"problem": problem, "start": start, "methods": list(methods), "stop": {"max_steps": steps}}


GD, ADAM = {"learning_rate": 0.04}, {"optimizer": {"name": "adam"}, "learning_rate": 0.3}
VALLEY = comparison("x^2 + 10y^2", [3, 1], GD, ADAM)
LECTURE = comparison("x1^2+x1x2+x2x3+x3^3", [1, 1, 1], {"learning_rate": 0.1}, steps=5)


def numbers(locator):
    return [float(text.replace("−", "-")) for text in locator.all_text_contents()]


def side(page, kind, within="#step"):
    return numbers(page.locator(f'{within} [data-name="next"] .{kind} mn'))


def arrow_ends(page, kind):
    """In the page's pixels."""
    path = page.locator(f".step-arrows .{kind}")
    x0, y0, x1, y1 = map(float, re.findall(r"-?[\d.]+", path.get_attribute("d"))[:4])
    left, top = path.evaluate("path => { const m = path.getScreenCTM(); return [m.e, m.f] }")
    return [x0 + left, y0 + top], [x1 + left, y1 + top]


def attempt(playground, text):
    box = playground.page.get_by_role("textbox", name="Your answer")
    box.fill(text)
    box.press("Enter")
    return playground.page.locator(":not(.review-findings) > .step-verdict")


def test_the_panel_follows_the_cursor_and_the_chosen_run(playground, runs_of):
    page, runs = playground.open(VALLEY).page, runs_of(VALLEY)
    assert side(page, "numbers") == [3, 1, 0.04, 6, 20]
    expect(page.locator(".step-arrows")).to_have_count(0)

    page.locator("#step").get_by_role("combobox", name="Run").select_option(label="Adam")
    page.locator("#step").get_by_role("button", name="Next step").click()
    page.keyboard.press("ArrowRight")
    playground.settle()
    point, following = runs[1]["trajectory"]["params"][2:4]
    assert side(page, "value") == pytest.approx(following, rel=1e-3)
    start, end = arrow_ends(page, "step-update")
    assert start == pytest.approx(playground.pixel(*point), abs=1)
    assert end == pytest.approx(playground.pixel(*following), abs=1)
    (x0, y0), (x1, y1) = arrow_ends(page, "step-gradient")
    assert math.atan2(y0 - y1, x1 - x0) == pytest.approx(math.atan2(-20 * point[1], -2 * point[0]), abs=0.01)


def test_the_table_lists_steps_that_thinning_left_out(playground):
    request = comparison("x^2", [1], {"learning_rate": 0.001}, steps=3000) | {"max_points": 10}
    page = playground.open(request, {"cursor": 1234}).page
    page.locator("#step").get_by_role("button", name="Iterations").click()
    current = page.locator("#iterations tr[aria-current]")
    expect(current).to_contain_text("1,234")
    assert numbers(current.locator("td").first) == pytest.approx([0.998**1234], rel=1e-3)
    page.get_by_role("button", name="Later").click()
    page.get_by_role("button", name="Show step 1247").click()
    assert playground.linked()["view"]["cursor"] == 1247
    assert side(page, "value", "#iterations") == pytest.approx([0.998**1248], rel=1e-3)


def test_a_batch_is_named_and_its_rows_fan_out(playground, runs_of, client):
    problem = {"kind": "regression", "data": {"x": list(range(9)), "y": [i * i % 7 for i in range(9)]}}
    request = {"problem": problem, "methods": [{"variant": "minibatch", "batch_size": 3}]}
    page = playground.open(request | {"stop": {"max_steps": 30}}, {"cursor": 4}).page
    rows = client.post("/steps", json=runs_of(request)[0]["request"] | {"step": 4}).json()["batch"]["rows"]
    expect(page.locator("#step .step-facts")).to_contain_text(", ".join(str(row + 1) for row in rows))
    expect(page.locator(".step-row")).to_have_count(9)
    expect(page.locator(".step-row.in-batch")).to_have_count(3)


def test_a_slip_is_named_and_the_answer_is_hidden_until_tried(playground):
    page = playground.open(LECTURE, {"cursor": 0}).page
    page.get_by_role("button", name="Check my step").click()
    expect(page.locator("#step .step-line, .step-arrows")).to_have_count(0)
    expect(attempt(playground, "<b>, 1, 2")).to_contain_text("“<b>” isn't a number")
    expect(page.get_by_role("button", name="Show the working")).to_be_hidden()
    expect(attempt(playground, "0.7, 0.83, 0.617")).to_contain_text("one after another")
    expect(attempt(playground, "(7/10, 0.8, 0.6)")).to_have_text("Right.")
    page.get_by_role("button", name="Show the working").click()
    assert side(page, "value") == [0.7, 0.8, 0.6]
    expect(page.locator(".step-check .step-facts")).to_be_in_viewport()
    page.locator("#step").get_by_role("button", name="Gradient", exact=True).click()
    expect(page.locator("#step .step-line")).to_have_count(0)
    expect(attempt(playground, "3 2 4")).to_have_text("Right.")


def test_a_later_question_gives_the_optimizers_state(playground):
    request = comparison("x^2", [1], {"optimizer": {"name": "momentum"}, "learning_rate": 0.1})
    page = playground.open(request, {"cursor": 1, "step": {"mode": "check"}}).page
    expect(page.locator(".step-question")).to_have_text("From w = 0.8, with η = 0.1 · v = 2")


def test_a_practice_question_stands_until_its_run_is_changed(playground, client):
    choice = {"kind": "momentum", "seed": 3}
    task = client.post("/practice", json=choice).json()
    expected = client.post("/steps", json=task["request"] | {"step": task["step"]}).json()["next_point"]
    page = playground.open(task["request"], {"cursor": 0, "step": {"mode": "check", "practice": choice}}).page
    expect(page.locator(".step-question")).to_have_text(task["question"])
    expect(attempt(playground, ", ".join(f"{entry:.3f}" for entry in expected))).to_have_text("Right.")
    page.get_by_role("textbox", name="Formula").fill("x^2 + y^2")
    expect(page.locator(".step-question")).to_contain_text("From w =")


def test_the_longest_equation_fits_a_phone(new_playground):
    request = LECTURE | {"methods": [{"optimizer": {"name": "nadam"}, "learning_rate": 0.1}]}
    page = new_playground(viewport=PHONE).open(request, {"cursor": 2}).page
    working = page.locator("#step > .step-working")
    assert working.evaluate("region => region.scrollWidth <= region.clientWidth + 1")
    assert len(side(page, "value")) == 3


def test_exports_hold_the_runs_on_show(playground, runs_of, client):
    request = VALLEY | {"methods": [GD, {"optimizer": {"name": "lion"}}]}
    page, runs = playground.open(request).page, runs_of(request)

    def choose(entry):
        page.get_by_role("button", name="Export").click()
        page.get_by_role("menuitem", name=entry).click()

    def downloaded(click):
        with page.expect_download() as download:
            click()
        return download.value.path().read_text(encoding="utf-8-sig")

    rows = csv.DictReader(downloaded(lambda: choose("CSV")).splitlines())
    assert [float(row["loss"]) for row in rows] == [f for run in runs for f in run["trajectory"]["loss"]]
    assert json.loads(downloaded(lambda: choose("JSON")))["runs"] == runs
    choose("curl")
    expect(page.locator("dialog pre")).to_contain_text(f"{playground.url}/api/v1/runs")
    page.keyboard.press("Escape")
    choose("PyTorch")
    script = client.post("/exports/pytorch", json=runs[0]["request"]).json()["content"]
    assert downloaded(page.get_by_role("button", name="Download").click) == script
    page.keyboard.press("Escape")
    page.locator("#step").get_by_role("combobox", name="Run").select_option(label="Lion")
    choose("PyTorch")
    expect(page.locator("dialog .error")).to_contain_text("Lion")


def test_all_of_adams_lines_fit_on_a_laptop_and_a_projector(playground):
    page = playground.open(VALLEY, {"selected": 1}).page
    working = page.locator("#step > .step-working")
    fits = "box => box.scrollHeight <= box.clientHeight && box.scrollWidth <= box.clientWidth"
    expect(page.locator('#step [data-name="next"]')).to_be_visible()
    assert working.evaluate(fits)
    page.get_by_role("button", name="Projector mode").click()
    playground.settle()
    assert side(page, "value") == [2.7, 0.7] and working.evaluate(fits)

    page.get_by_role("textbox", name="Formula").fill("+".join(f"{i}x{i}^2" for i in range(1, 21)))
    page.get_by_role("button", name="Give the step the whole column").click()
    playground.settle()
    assert len(side(page, "value")) == 4 and working.evaluate(fits)
    page.get_by_role("button", name="Give the step the whole column").click()
    page.get_by_role("button", name="Projector mode").click()
    playground.settle()
    assert working.evaluate(fits)
    expect(page.locator("#curves")).to_be_in_viewport(ratio=0.99)
