"""A lecturer makes a challenge, and a student takes it."""

import re

from playwright.sync_api import expect

from tests.browser.playground import function


def test_a_challenge_from_its_making_to_its_meeting(new_playground, runs_of):
    lecturer = new_playground()
    momentum = {"optimizer": {"name": "momentum"}, "learning_rate": 0.001}
    request = function(
        "x^2 + 10y^2", 0.05, momentum, start=[3, 1], stop={"max_steps": 500, "converged": True}
    )
    page = lecturer.open(request, {"selected": 1}).page
    page.get_by_role("button", name="Share").click()
    page.get_by_role("button", name="Make a challenge").click()
    form = page.locator("#challenge-form")
    expect(form).to_contain_text("The rate map's best reaches the minimum")
    form.get_by_role("textbox", name="Steps").fill("5")
    page.keyboard.press("Enter")
    expect(form).to_contain_text("students may be unable to meet it")
    form.get_by_role("textbox", name="Steps").fill("80")
    page.keyboard.press("Enter")
    task = "Reach the minimum in 80 steps, changing only the learning rate and momentum."
    expect(form).to_contain_text(task)
    link = form.get_by_role("textbox", name="Link").input_value()

    student = new_playground()
    page = student.page
    page.goto(link)
    judgement = page.locator("#judgement")
    expect(page.locator("#challenge")).to_contain_text(task)
    expect(judgement).to_contain_text("Not yet")
    boxes = page.get_by_role("textbox").filter(visible=True)
    assert [box.get_attribute("aria-label") for box in boxes.all()] == ["Learning rate", "Momentum", "Step"]
    page.mouse.click(*student.settle().pixel(1, -0.5))
    assert student.linked()["request"]["start"] == {"x": 3, "y": 1}

    def attempt(rate, beta):
        for name, value in (("Learning rate", rate), ("Momentum", beta)):
            page.get_by_role("textbox", name=name).fill(str(value))
            page.keyboard.press("Enter")
        [run] = runs_of(student.linked()["request"])
        return run["steps"]

    expect(judgement).to_contain_text(f"at step {attempt(0.03, 0.3)}, and the goal is 80")
    steps = attempt(0.08, 0.4)
    expect(judgement).to_contain_text(f"Goal metYou reached the minimum at step {steps}.")
    yours, goal, best = map(int, judgement.locator("dd").all_inner_texts())
    assert (yours, goal) == (steps, 80)
    expect(judgement).to_contain_text(f"That is {steps - best} more than the rate map's best")
    page.reload()
    expect(judgement).to_have_attribute("data-met", "")
    page.get_by_role("textbox", name="Momentum").fill("7")
    page.keyboard.press("Enter")
    expect(judgement).not_to_have_attribute("data-met", "")

    # A link that was edited is refused, and can be put right.
    state = student.linked()
    edited = state["request"] | {"start": [0, 0], "methods": [momentum]}
    student.open(edited, state["view"])
    expect(page.locator("#challenge .error").first).to_have_text(
        re.compile("doesn't allow a change of .start")
    )
    page.get_by_role("button", name="Start again").click()
    expect(judgement).to_contain_text("Not yet")
    page.get_by_role("button", name="Leave the challenge").click()
    expect(page.get_by_role("button", name="Share")).to_be_visible()
    assert "challenge" not in student.linked()["view"]
