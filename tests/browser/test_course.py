"""Runs that differ in their problem, overfitting, the penalty's path, and theory beside practice."""

import pytest
from playwright.sync_api import expect

from tests.browser.playground import function, middle

WIGGLY = {
    "kind": "regression",
    "dataset": "curve",
    "holdout": 0.5,
    "model": {"name": "polynomial", "degree": 15},
}


def test_a_student_overfits_cures_it_and_compares_degrees_and_penalties(playground, runs_of):
    request = {"problem": WIGGLY, "methods": [{"optimizer": {"name": "lbfgs"}}], "stop": {"max_steps": 3000}}
    page, verdicts = playground.open(request).page, playground.page.locator("#verdicts li")
    best = runs_of(request)[0]["fit"]["holdout"]["best_step"]
    expect(verdicts).to_contain_text(f"Overfits: the held-out loss was least at step {best}")
    expect(page.locator("#curves circle.best")).to_have_count(1)
    expect(verdicts.get_by_role("button", name="An L2 penalty")).to_be_visible()

    # Beside another run, a cure is for its own run alone.
    page.get_by_role("button", name="Add a run").click()
    verdicts.nth(1).get_by_role("button", name=f"Stopping at step {best}").click()
    assert [run["steps"] for run in runs_of(playground.settle().last_sent())] == [3000, best]
    card = page.locator(".run").nth(1)
    card.get_by_role("button", name="Share “Stop”").click()

    card.locator(".tools button").first.click()
    card.get_by_role("combobox", name="Differ in").select_option(label="Degree")
    card.locator("[name=degree]").fill("1")
    card.locator("[name=label]").fill("A <b>line")
    page.keyboard.press("Enter")
    playground.settle()
    expect(verdicts.nth(1).locator("b")).to_have_text("A <b>line")
    expect(page.locator("#landscape footer")).to_contain_text("This is the loss of “A <b>line”")
    line = runs_of(playground.last_sent())[1]
    assert playground.paths() == [line["trajectory"]["params"]]
    assert len(playground.traces("#fit .over", "fit")) == 2

    # Its start is its own, since the other run has other parameters.
    x, y = middle(page.locator(".start-handle"))
    playground.drag(page.locator(".start-handle"), [x + 40, y - 30])
    sent = playground.last_sent()
    assert "start" not in sent and list(sent["methods"][1]["changes"]["start"]) == line["parameters"]
    assert playground.last_sent("previews")["selected"] == 1

    page.get_by_role("button", name="Explore").click()
    page.locator("#drawer").get_by_role("button", name="Penalty", exact=True).click()
    page.get_by_role("button", name="Lasso").click()
    [weight] = playground.settle().traces("#penalty-weights", "weight")
    assert weight["y"][0] == pytest.approx(line["final"]["params"][1], rel=0.02) and weight["y"][-1] == 0
    page.locator("#penalty-losses").click()
    changed = playground.settle().last_sent()["methods"][1]["changes"]["problem"]
    assert changed["l1"] in weight["x"] and changed["model"] == {"degree": 1}
    expect(page.locator("#refusal")).to_be_empty()


def test_a_cure_leaves_alone_what_nobody_chose(playground, runs_of):
    request = {"problem": WIGGLY, "methods": [{"optimizer": {"name": "lbfgs"}}], "stop": {"max_steps": 3000}}
    page = playground.open(request).page
    expect(page.get_by_label("Products of features")).to_be_hidden()
    page.get_by_role("button", name="An L2 penalty").click()
    cured = playground.settle().last_sent()["problem"]
    assert cured.pop("l2") > 0 and cured == WIGGLY

    # Under a constraint, L-BFGS has another line search.
    page.locator("#pickers summary").click()
    page.locator("#pickers").get_by_label("Constraint").select_option("ball")
    assert runs_of(playground.settle().last_sent())[0]["request"]["method"]["line_search"] == "backtracking"
    page.go_back()
    page.get_by_role("button", name="Explore").click()
    page.locator("#drawer").get_by_role("button", name="Penalty", exact=True).click()
    page.get_by_role("button", name="Lasso").click()
    expect(page.locator("#penalty-losses-key")).to_contain_text("The run's L2 penalty of")


@pytest.mark.parametrize("optimizer", ["levenberg_marquardt", "frank_wolfe"])
def test_a_run_that_the_next_sample_cannot_have_stays_behind(playground, optimizer):
    region = {"constraint": {"name": "ball"}} if optimizer == "frank_wolfe" else {}
    methods = [{"optimizer": {"name": name}} for name in (optimizer, "adam")]
    problem = {"kind": "regression", "dataset": "line", **region}
    page = playground.open({"problem": problem, "methods": methods, "stop": {"max_steps": 20}}).page
    page.get_by_role("button", name="Samples").click()
    page.get_by_role("button", name="Three classes").click()
    assert playground.settle().last_sent()["methods"] == methods[1:]
    expect(page.locator("#refusal")).to_be_empty()


def test_svrg_gets_the_others_epochs_and_patience_goes_with_the_holdout(playground, runs_of):
    problem = {"kind": "regression", "dataset": "line", "holdout": 0.3}
    page = playground.open({"problem": problem, "methods": [{}, {}]}).page
    page.get_by_label("Optimizer").first.select_option("more…")
    page.get_by_role("button", name="SVRG").click()
    svrg, plain = (run["request"] for run in runs_of(playground.settle().last_sent()))
    assert svrg["method"]["variant"] == "stochastic"
    assert svrg["stop"]["max_epochs"] == plain["stop"]["max_epochs"] > 1

    playground.open({"problem": problem, "methods": [{}], "stop": {"max_steps": 50, "patience": 5}})
    page.locator("#pickers summary").click()
    page.get_by_role("slider", name="Holdout").press("Home")
    assert playground.settle().last_sent()["stop"] == {"max_steps": 50}


def test_a_refusal_names_choices_as_the_page_does(playground):
    request = function("x^2 + y^2", {"optimizer": {"name": "gd"}, "line_search": "wolfe"})
    request["problem"]["constraint"] = {"name": "ball"}
    refusal = playground.open(request).page.locator("#refusal")
    expect(refusal).to_contain_text("The “Strong Wolfe” search")
    expect(refusal).not_to_contain_text("`")


def test_theory_and_a_steps_geometry_stand_beside_the_runs(playground):
    momentum = {"optimizer": {"name": "momentum", "momentum": 0.25}, "learning_rate": 0.05}
    newton, searching = (
        {"optimizer": {"name": "newton"}},
        {"learning_rate": 0.3, "line_search": "backtracking"},
    )
    request = function(
        "x^2 + 10y^2", 0.05, momentum, newton, searching, start=[-3, 1], stop={"max_steps": 20}
    )
    page = playground.open(request).page
    assert not any(name == "convergence" for name, _ in playground.sent)
    expect(page.get_by_role("button", name="Trials")).to_be_hidden()

    page.locator("#curves select.title").select_option("distance")
    page.locator("#second-curve select.title").select_option("axes")
    plain, _ = playground.settle().traces("#curves", "theory")
    assert plain["y"] == pytest.approx([10**0.5 * 0.9**step for step in range(21)])
    assert playground.traces("#second-curve", "axis")[0]["y"][:2] == pytest.approx([3, 2.7])

    cards = page.locator(".run .run-title .swatch")
    cards.nth(1).click()
    page.locator("#step .step-chooser button").last.click()
    expect(page.locator(".step-part")).to_have_count(2)
    page.locator("#step .step-chooser button").nth(-2).click()
    cards.nth(2).click()
    expect(page.locator(".step-model")).to_have_count(1)

    cards.nth(3).click()
    page.get_by_role("button", name="Trials").click()
    assert playground.settle().traces("#search-chart", "accepted")[0]["x"] == [0.25]
    page.locator(".run").nth(3).locator(".tools button").first.click()
    page.locator(".run").nth(3).locator("[name=c1]").fill("0.5")
    page.keyboard.press("Enter")
    assert playground.settle().traces("#search-chart", "rejected")[0]["x"] == [1, 0.5, 0.25]
