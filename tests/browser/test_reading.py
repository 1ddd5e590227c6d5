"""What is typed on the page is read as it was meant, and old links keep their meaning."""

import pytest
from playwright.sync_api import expect

from tests.browser.playground import function
from tests.browser.test_lessons import open_lesson

TABLE = {"x": [1, 2, 3, 4], "TV": [2, 1, 4, 3], "Radio": [5, 3, 9, 7], "Sales": [1, 2, 2, 5]}


def fitted(formula, **fields):
    model = {"name": "formula", "formula": formula}
    problem = {"kind": "regression", "data": TABLE, "target": "Sales", "model": model}
    return {"problem": problem, "methods": [{}], **fields}


@pytest.mark.parametrize("head", ["Radio =", "Radio ~"])
def test_a_models_head_sets_the_target(playground, head):
    page = playground.open(fitted("a + b TV"), {"tab": "data"}).page
    page.get_by_label("Model formula").fill(f"{head} a + b TV")
    expect(page.get_by_label("Target", exact=True)).to_have_value("Radio")
    assert playground.settle().paths()[0][-1] == pytest.approx([1, 2], abs=1e-3)


@pytest.mark.parametrize(
    ("made", "parameters", "loss"),
    [
        (function("(x(1)-3)^2 + (x(2)+1)^2", start={"x": 1}), ["x"], 13),
        (function("f(x,y) = (x - 1)2 + (y + 2)2", start=[2, 1]), ["x", "y"], 8),
        (function("f(x,y) = x2 + 3y2", start={"x2": 2, "y2": 1}), ["x2", "y2"], 5),
        (function("x^T A", start=[2, 3, 2]), ["A", "T", "x"], 16),
        (fitted("V*x/(Km+x)", start=[1, 1, 0]), ["K", "m", "V"], 8.5),
        (fitted("a x + b tv", start=[1, 0, 1, 1]), ["a", "b", "t", "v"], 0.5),
        (fitted("TV ~ a + b", start=[1, 0]), ["a", "b"], 2.5),
    ],
)
def test_a_link_of_the_last_release_means_what_it_did(playground, runs_of, made, parameters, loss):
    page = playground.open(made).page
    expect(page.get_by_text("has been respelt")).to_be_visible()
    expect(page.locator("#refusal")).to_be_hidden()
    [run] = runs_of(playground.last_sent())
    assert (run["parameters"], run["trajectory"]["loss"][0]) == (parameters, pytest.approx(loss))


def test_a_link_that_suits_todays_reading_is_left_alone(playground):
    request = fitted("V*x/(Km+x)", start=[1, 1])
    assert playground.open(request).last_sent()["problem"] == request["problem"]
    expect(playground.page.get_by_text("has been respelt")).to_be_hidden()


def test_a_lessons_answer_may_have_a_name_or_a_unit(playground):
    page = open_lesson(playground, "02-one-step", 1)
    box = page.locator(".question input")
    typed = {"x1 = 0.48": "0.48", "20번": "20", "약 1,200 steps": "1200", "0,5": "0.5", "2×10⁻³": "0.002"}
    for text, number in (typed | {"x₂ = 1 − 0.2 = 4/5.": "0.8", "45°": "45", "½": "0.5"}).items():
        box.fill(text)
        box.press("Enter")
        expect(box).to_have_value(number)
    for text in ("2k", "2만", "1½", "3 - 1", "2x", "2²"):
        box.fill(text)
        box.press("Enter")
        expect(page.locator(".question .error")).to_contain_text("Type a number")
        expect(box).to_have_value(text)


def test_practice_speaks_in_the_questions_names(playground, client):
    task = client.post("/practice", json={"kind": "line", "seed": 1}).json()
    b, m = client.post("/steps", json=task["request"]).json()["next_point"]
    view = {"tab": "lessons", "cursor": 0, "step": {"mode": "check", "practice": {"kind": "line", "seed": 1}}}
    page = playground.open(task["request"], view).page
    box = page.get_by_label("Your answer")
    expect(box).to_have_attribute("placeholder", "(b, m)")
    for typed, said in ((f"{b:.3f}, 77", "Look again at m;"), (f"m = {m:.3f}, b = {b:.3f}", "Right.")):
        box.fill(typed)
        box.press("Enter")
        expect(page.locator(":not(.review-findings) > .step-verdict")).to_contain_text(said)
