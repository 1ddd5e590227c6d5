"""What the user has set or answered outlives everything that it still fits."""

import pytest
from playwright.sync_api import expect

from tests.browser.playground import function, middle, read_fragment

LESSONS = {"tab": "lessons"}


def type_slowly(playground, keys):
    """Each fragment is read, run and saved in the address before the next key."""
    playground.page.get_by_role("textbox", name="Formula", exact=True).press("End")
    for key in keys:
        playground.page.keyboard.press(key)
        playground.linked()


def open_practice(playground, kind):
    page = playground.open(function("x^2"), LESSONS).page
    page.get_by_role("button", name="Practice problems").click()
    page.get_by_label("Kind", exact=True).select_option(kind)
    return playground.settle().page


def solve(playground, client, kind, seed=1):
    problem = client.post("/practice", json={"kind": kind, "seed": seed}).json()
    expect(playground.page.locator(".step-question")).to_have_text(problem["question"])
    step = client.post("/steps", json=problem["request"] | {"step": problem["step"]}).json()
    answer = ", ".join(f"{entry:.8f}" for entry in step["next_point"])
    playground.page.get_by_label("Your answer").fill(answer)
    playground.page.get_by_label("Your answer").press("Enter")
    expect(playground.page.locator(":not(.review-findings) > .step-verdict")).to_have_attribute(
        "data-verdict", "right"
    )
    return answer


def test_half_typed_names_wipe_nothing_and_are_one_step_back(playground):
    request = function("x^2+3y^2", 0.07, start={"x": 2, "y": -1})
    page = playground.open(request).page
    page.get_by_role("button", name="Pin this run").click()
    pinned = playground.linked()["view"]["pinned"]
    type_slowly(playground, "+sin(x)")
    edited = function("x^2+3y^2+sin(x)", 0.07, start={"x": 2, "y": -1})
    assert playground.linked() == {"request": edited, "view": {"pinned": pinned}}
    page.go_back()
    assert playground.linked()["request"] == request


def test_a_new_variable_leaves_the_start_of_the_others(playground):
    playground.open(function("x^2+y^2", 0.07, start=[2, -1]))
    playground.page.get_by_role("textbox", name="Formula", exact=True).fill("x^2+y^2+z^2")
    request = playground.linked()["request"]
    assert (request["start"]["x"], request["start"]["y"], len(request["start"])) == (2, -1, 3)
    assert request["methods"] == [{"learning_rate": 0.07}]


def test_an_edit_of_a_presets_formula_keeps_the_settings(playground):
    settings = {"methods": [{"learning_rate": 0.001}], "start": {"x": 0.5, "y": 2}}
    playground.open({"problem": {"kind": "function", "preset": "rosenbrock"}, **settings})
    type_slowly(playground, "+1")
    request = playground.last_sent()
    assert request.pop("problem")["formula"].endswith("+1") and request == settings


def test_a_practice_problem_stays_whatever_is_clicked(playground, client):
    page = open_practice(playground, "momentum")
    asked = playground.last_sent()
    page.mouse.click(*middle(page.locator("#landscape .stage")))
    expect(page.locator("#toasts")).to_contain_text("keeps its settings")
    assert playground.settle().last_sent() == asked

    page.click('#tabs [value="function"]')
    page.locator(".preset-strip button").first.click()
    playground.settle().page.click('#tabs [value="lessons"]')
    solve(playground.settle(), client, "momentum")


def test_an_answer_and_its_mark_survive_a_look_at_the_working(playground, client):
    page = open_practice(playground, "momentum")
    answer = solve(playground, client, "momentum")
    page.get_by_role("button", name="This step").click()
    playground.settle().page.get_by_role("button", name="Check my step").click()
    expect(playground.settle().page.get_by_label("Your answer")).to_have_value(answer)
    expect(page.locator(":not(.review-findings) > .step-verdict")).to_have_attribute("data-verdict", "right")


def test_copy_link_waits_for_the_number_that_was_typed(new_playground, client):
    playground = new_playground(permissions=["clipboard-read"])
    page = open_practice(playground, "momentum")
    with playground.delaying("practice"):
        page.get_by_role("textbox", name="Problem number").fill("17")
        page.get_by_role("button", name="Copy link").click()
        expect(page.locator("#toasts")).to_be_empty()
    expect(page.locator("#toasts")).to_contain_text("Copied")
    link = read_fragment(page.evaluate("navigator.clipboard.readText()"))
    problem = client.post("/practice", json={"kind": "momentum", "seed": 17}).json()
    assert link["view"]["step"]["practice"]["seed"] == 17
    assert link["request"]["problem"] == problem["request"]["problem"]


def test_another_schedule_keeps_the_warm_up(playground):
    playground.open(function("x^2", {"schedule": {"name": "step", "every": 3, "warmup": 7}}))
    playground.page.get_by_label("Schedule", exact=True).select_option("cosine")
    assert playground.settle().last_sent()["methods"][0]["schedule"] == {"name": "cosine", "warmup": 7}


@pytest.mark.parametrize("skips", [True, False])
def test_a_lesson_keeps_its_answers_and_is_finished_only_by_all_of_them(playground, skips):
    page = playground.open(function("x^2"), LESSONS).page
    page.click('.contents [value="02-one-step"]')
    parts, reply = page.locator(".stepper button"), page.locator(".question input")
    for part in [0, 3] if skips else range(4):
        parts.nth(part).click()
        if part == 3:
            page.locator(".choices button").first.click()
        else:
            reply.fill("4")
            reply.press("Enter")
    parts.first.click()
    expect(reply).to_have_value("4")
    expect(page.locator(".judgement")).to_have_attribute("data-outcome", "right")

    parts.last.click()
    page.get_by_role("button", name="Next lesson").click()
    expect(page.locator(".lesson h2")).to_contain_text("3.")
    page.get_by_role("button", name="All lessons").click()
    expect(page.locator(".contents li").first).to_be_visible()
    expect(page.locator(".contents [data-done]")).to_have_count(0 if skips else 1)
