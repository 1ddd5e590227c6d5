"""The Lessons tab: every lesson in both languages, and the practice problems."""

import re

import pytest
from playwright.sync_api import expect

from descentlab.lessons.shelf import BUILT_IN, lesson_files
from descentlab.messages import LANGUAGES
from tests.browser.playground import PHONE, read_fragment
from tests.operations.steps.by_hand import solved, written

LESSONS = list(lesson_files(BUILT_IN))
BOWL = {"problem": {"kind": "function", "formula": "x^2 + y^2"}}


def words(prose):
    """The longest stretch without mathematics."""
    return max((span["content"] for line in prose for span in line if span["kind"] != "math"), key=len)


def open_lesson(playground, lesson, step=0):
    playground.open(BOWL, {"tab": "lessons"})
    playground.page.click(f'.contents [value="{lesson}"]')
    playground.page.locator(".stepper button").nth(step).click()
    return playground.settle().page


def expect_scene(playground, scene):
    """The playground comes to ask for this scene's runs."""
    for _ in range(1000):
        if playground.sent and playground.last_sent() == scene["request"]:
            return
        playground.page.wait_for_timeout(20)
    assert playground.last_sent() == scene["request"]


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_lesson_can_be_walked(new_playground, client, language):
    playground = new_playground(locale=language).open(BOWL, {"tab": "lessons"})
    page = playground.page
    page.click(f'.contents [value="{LESSONS[0]}"]')
    for name in LESSONS:
        for step in client.get(f"/lessons/{name}", headers={"Accept-Language": language}).json()["steps"]:
            question = step["question"]
            expect(page.locator(".lesson h3")).to_contain_text(words(step["title"]))
            expect_scene(playground, step["scene"])
            if question["choices"]:
                right = [choice["right"] for choice in question["choices"]].index(True)
                page.locator(".choices button").nth(right).click()
            else:
                page.fill(".question input", str(question["numbers"][0]["value"]))
                page.keyboard.press("Enter")
            expect(page.locator(".judgement")).to_have_attribute("data-outcome", "right")
            expect(page.locator(".explanation")).to_contain_text(words(step["explanation"]))
            expect_scene(playground, step["revealed"])
            if drawer := step["revealed"]["view"].get("drawer"):
                expect(page.locator(f'#drawer header [value="{drawer}"]')).to_have_attribute(
                    "aria-pressed", "true"
                )
            for at, trial in enumerate(trial for trial in step["tries"] if trial["scene"]):
                page.locator(".tries button").nth(at).click()
                expect_scene(playground, trial["scene"])
            assert page.eval_on_selector("#sidebar", "pane => pane.scrollWidth <= pane.clientWidth")
            page.click("#lesson-next")
    expect(page.locator(".contents [data-done]")).to_have_count(len(LESSONS))
    playground.settle()


def test_a_prediction_comes_before_the_picture(playground):
    page = open_lesson(playground, "02-one-step", 1)
    assert playground.paths() == [[[1, 1]]]
    expect(page.locator("#step")).to_be_hidden()
    page.fill(".question input", "about one")
    page.keyboard.press("Enter")
    expect(page.locator(".question .error")).to_contain_text("Type a number")
    page.fill(".question input", "6/5")
    page.keyboard.press("Enter")
    expect(page.locator(".judgement")).to_contain_text("Adding the gradient goes uphill")
    expect(page.locator(".judgement")).to_be_focused()
    expect(page.locator("#step")).to_be_visible()
    assert playground.settle().paths()[0][1] == pytest.approx([0.7, 0.8])


def test_the_place_survives_a_change_of_language_and_back_undoes(playground):
    page = open_lesson(playground, "03-learning-rate", 2)
    playground.linked()
    page.get_by_role("button", name="It stays the same").click()
    assert playground.linked()["view"]["lessons"] == {"id": "03-learning-rate", "step": 2, "reply": 1}
    page.get_by_role("button", name="한국어").click()
    expect(page.locator(".judgement")).to_contain_text("지금은 그보다 큽니다")
    page.go_back()
    expect(page.locator(".judgement")).to_have_count(0)
    expect(page.locator(".lesson h3")).to_have_text("너무 크면")


def test_another_problem_doesnt_inherit_a_lessons_stopping_rule(playground):
    page = open_lesson(playground, "03-learning-rate")
    waiting = playground.last_sent()
    assert waiting["stop"] == {"max_steps": 0}
    page.click('#tabs [value="data"]')
    assert playground.settle().last_sent()["stop"] == {"max_epochs": 50, "converged": True}
    page.click('#tabs [value="lessons"]')
    assert playground.settle().last_sent() == waiting


def test_runs_that_wait_for_a_prediction_go_ahead_in_another_tab(playground):
    page = open_lesson(playground, "03-learning-rate")
    page.click('#tabs [value="function"]')
    assert len(playground.settle().paths()[0]) > 1
    page.click('#tabs [value="lessons"]')
    assert len(playground.settle().paths()[0]) == 1


def test_the_exact_solution_waits_for_its_prediction(playground):
    page = open_lesson(playground, "05-loss-surface", 2)
    expect(page.locator("#landscape .minimum")).to_have_count(0)
    assert playground.traces("#fit .over", "exact") == []
    page.get_by_role("button", name="Show me").click()
    expect(page.locator("#landscape .minimum")).to_have_count(1)
    assert len(playground.settle().traces("#fit .over", "exact")) == 1


def test_a_practice_problem_keeps_its_answer_until_a_try(playground):
    page = playground.open(BOWL, {"tab": "lessons"}).page
    page.get_by_role("button", name="Practice problems").click()
    page.get_by_label("Kind", exact=True).select_option(label="Newton's method")
    playground.settle()
    telling = ["#landscape .slope", "#landscape-paths", "#play", '#step [value="working"]']
    assert [page.locator(each).is_visible() for each in telling] == [False] * 4
    page.get_by_label("Your answer").fill("123")
    page.keyboard.press("Enter")
    for each in telling:
        expect(page.locator(each)).to_be_visible()


@pytest.mark.parametrize(
    ("saved", "shown"),
    [
        ({"id": "gone"}, "no lesson “gone”"),
        ({"id": "01-gradient", "step": 99, "reply": 7, "tried": {}}, "A slope tells you"),
        ({"id": 5, "practice": True}, "One step by hand"),
    ],
)
def test_a_link_that_doesnt_fit_is_harmless(playground, saved, shown):
    playground.open(BOWL, {"tab": "lessons", "lessons": saved})
    expect(playground.page.locator("#lessons-pane")).to_contain_text(shown)


def test_a_practice_problem_is_solved_and_handed_on(new_playground, client):
    playground = new_playground(permissions=["clipboard-read"]).open(BOWL, {"tab": "lessons"})
    page = playground.page
    page.get_by_role("button", name="Practice problems").click()
    page.get_by_label("Kind", exact=True).select_option("momentum")
    playground.settle()
    page.get_by_role("button", name="Next problem").click()
    problem = client.post("/practice", json={"kind": "momentum", "seed": 2}).json()
    expect(page.locator("#step .step-question")).to_have_text(problem["question"])
    playground.settle()

    answer = client.post("/runs", json=problem["request"]).json()["trajectory"]["params"][2]
    page.get_by_label("Your answer").focus()
    page.keyboard.type(f"{answer[0]:.6f}, {answer[1]:.6f}\n")
    expect(page.locator("#practice").get_by_text("Solved.")).to_be_visible()

    page.get_by_role("button", name="Copy link").click()
    expect(page.locator("#toasts")).to_contain_text("Copied")
    link = read_fragment(page.evaluate("navigator.clipboard.readText()"))
    student = new_playground(viewport=PHONE).open(link["request"], link["view"]).page
    expect(student.locator("#step .step-question")).to_have_text(problem["question"])
    expect(student.locator("#practice").get_by_text("Solved.")).to_be_hidden()
    assert student.evaluate("document.documentElement.scrollWidth") == PHONE["width"]


def test_a_link_keeps_its_edition_and_the_newer_kinds_are_worked_on_the_page(playground, client):
    old = client.post("/practice", json={"kind": "newton", "seed": 3, "edition": 1}).json()
    step = {"mode": "check", "practice": {"kind": "newton", "seed": 3}}  # As links were before editions.
    view = {"tab": "lessons", "lessons": {"practice": True}, "cursor": 0, "step": step}
    page = playground.open(old["request"], view).page
    question = page.locator("#step .step-question")
    expect(question).to_have_text(old["question"])
    for kind in ("adam", "minibatch", "line_search", "newton"):
        page.get_by_label("Kind", exact=True).select_option(kind)
        words = client.post("/practice", json={"kind": kind, "seed": 3}).json()["question"]
        expect(question).to_have_text(words)
        playground.settle()
        page.get_by_label("Your answer").fill(written(solved(words)))
        page.keyboard.press("Enter")
        expect(page.locator("#practice").get_by_text("Solved.")).to_be_visible()


def test_a_korean_reader_gets_a_table_with_korean_names(new_playground):
    view = {"tab": "lessons", "lessons": {"id": "10-closed-form", "step": 1}}
    playground = new_playground(locale="ko").open(BOWL, view)
    playground.page.get_by_role("button", name="다음").click()
    expect(playground.page.locator("#fit")).to_contain_text("불합격")
    expect(playground.page.locator("#playground")).not_to_contain_text(re.compile("study|passed|yes"))
