"""The controls of the runs, their verdicts and cures, ghosts and the summary."""

import pytest
from playwright.sync_api import expect

from tests.browser.playground import function, middle

LINE = {"x": [1000, 2000, 3000, 4000], "y": [1, 2, 3, 5]}


def type_into(scope, name, text):
    box = scope.get_by_role("textbox", name=name, exact=True)
    box.fill(text)
    box.press("Enter")


def test_every_optimizer_and_schedule_of_the_catalog_has_its_controls(playground, client):
    catalog = client.get("/catalog").json()
    page = playground.open({"problem": {"kind": "regression", "data": LINE}, "stop": {"max_steps": 5}}).page
    page.get_by_role("button", name="More settings").click()
    for label, entries, place in [
        ("Schedule", catalog["schedules"], 1),
        ("Optimizer", catalog["optimizers"], 0),
    ]:
        for entry in entries:
            menu = page.get_by_label(label, exact=True)
            if entry.get("common", True):
                menu.select_option(entry["name"])
            else:
                menu.select_option(label="More…")
                page.get_by_role("dialog").get_by_text(entry["label"], exact=True).click()
            expect(menu).to_have_value(entry["name"])
            rows = page.locator(".settings > .declared").nth(place).locator("> *")
            on_the_card = [each for each in entry["parameters"] if place == 0 and each["name"] == "momentum"]
            expect(rows).to_have_count(len(entry["parameters"]) - len(on_the_card))
            expect(page.locator(".run .momentum:visible")).to_have_count(len(on_the_card))
    playground.settle()
    expect(page.locator("#refusal")).to_be_hidden()


def test_the_controls_make_the_request_whose_path_is_drawn(playground, runs_of):
    page = playground.open({"problem": {"kind": "regression", "data": LINE}}).page
    run = page.locator(".run")
    run.get_by_label("Optimizer").select_option("momentum")
    run.get_by_label("Variant").select_option("minibatch")
    run.get_by_label("Schedule").select_option("step")
    run.get_by_label("Sampling").select_option("in_order")
    page.get_by_text("Start, seed and stopping").click()
    typed = {"Batch size": "2", "Momentum": "0.5", "Every": "3", "Noise": "0.01", "Learning rate": "0.05"}
    for name, text in (typed | {"Epochs": "12", "Seed": "7"}).items():
        type_into(page.locator("#runs"), name, text)
    method = {
        "optimizer": {"name": "momentum", "momentum": 0.5},
        "variant": "minibatch",
        "batch_size": 2,
        "sampling": "in_order",
        "schedule": {"name": "step", "every": 3},
        "noise": 0.01,
        "learning_rate": 0.05,
    }
    request = playground.settle().last_sent()
    assert request["methods"] == [method]
    assert (request["stop"], request["seed"]) == ({"converged": True, "max_epochs": 12}, 7)
    assert playground.paths() == [runs_of(request)[0]["trajectory"]["params"]]

    run.get_by_label("Line search").select_option("wolfe")
    expect(page.locator("#refusal")).to_be_visible()
    expect(run).to_contain_class("refused")


def test_the_rate_slider_marks_the_limit_and_a_cure_is_one_click(playground):
    page = playground.open(function("x^2", start=[1], stop={"max_steps": 500})).page
    auto, limit = page.get_by_role("button", name="auto"), page.locator(".limit").bounding_box()
    expect(auto).to_have_attribute("aria-pressed", "true")
    page.mouse.click(limit["x"] + 0.5, middle(page.locator(".limit"))[1])
    assert playground.settle().last_sent()["methods"][0]["learning_rate"] == pytest.approx(1, rel=0.15)
    expect(auto).to_have_attribute("aria-pressed", "false")

    type_into(page, "Learning rate", "ten")
    expect(page.get_by_role("textbox", name="Learning rate")).to_have_attribute("aria-invalid", "true")
    type_into(page, "Learning rate", "10")
    verdict = page.locator("#verdicts li")
    expect(verdict).to_have_attribute("data-code", "diverged")
    verdict.get_by_role("button").click()
    expect(verdict).to_have_attribute("data-code", "minimum")
    auto.click()
    assert "learning_rate" not in playground.settle().last_sent()["methods"][0]


def test_the_cure_for_unscaled_features_changes_the_problem(playground):
    problem = {"kind": "regression", "data": LINE, "scaling": "none"}
    verdict = playground.open({"problem": problem, "method": {"learning_rate": 0.01}}).page.locator(
        "#verdicts li"
    )
    verdict.get_by_role("button", name="Scaling the features").click()
    expect(verdict).to_have_attribute("data-code", "minimum")
    assert playground.settle().paths()[0][-1][0] == pytest.approx(2.75)


def test_eight_runs_have_a_colour_each_and_a_summary(playground, runs_of):
    page = playground.open(function("x^2 + 4y^2", 0.1, 0.05, start=[3, 1])).page
    add = page.get_by_role("button", name="Add a run")
    for _ in range(6):
        add.click()
    expect(add).to_be_disabled()
    colours = [trace["line"]["color"] for trace in playground.settle().traces("#landscape-paths")]
    assert len(set(colours)) == 8
    assert colours == [trace["line"]["color"] for trace in playground.traces("#curves")]

    page.get_by_role("button", name="Remove this run").first.click()
    runs = runs_of(playground.settle().last_sent())
    assert runs[0]["request"]["method"]["learning_rate"] == 0.05
    assert [trace["line"]["color"] for trace in playground.traces("#landscape-paths")] == colours[1:]
    page.get_by_role("button", name="Explore").click()
    page.get_by_role("button", name="Summary").click()
    steps = page.locator("#summary tr", has=page.get_by_role("rowheader", name="Steps", exact=True))
    expect(steps.get_by_role("cell")).to_have_text([f"{run['steps']:,}" for run in runs])


def test_a_pinned_run_stays_as_a_ghost_and_travels_in_the_link(playground):
    page = playground.open(function("x^2 + y^2", 0.25, start=[4, 2], stop={"max_steps": 2})).page
    page.get_by_role("button", name="Pin this run").click()
    type_into(page, "Learning rate", "0.125")
    playground.linked()
    page.reload()
    expect(page.locator(".ghosts li")).to_have_count(1)
    assert playground.settle().paths()[0][1] == [3, 1.5]
    assert playground.traces("#landscape-paths", "ghost")[0]["x"] == [4, 2, 1]
    assert playground.traces("#curves", "ghost")[0]["y"] == [20, 5, 1.25]
    page.get_by_role("button", name="Remove this ghost").click()
    assert playground.traces("#landscape-paths", "ghost") == []


def test_a_formulas_start_is_typed_without_opening_anything(playground):
    page = playground.open(function("x^2 + y^2", 0.25, start=[1, 1], stop={"max_steps": 1})).page
    page.locator("#start input").first.fill("4")
    page.keyboard.press("Enter")
    assert playground.settle().paths() == [[[4, 1], [2, 0.5]]]


def test_a_verdict_prints_powers_of_ten(playground):
    page = playground.open(function("x^2", 0.25, start=[1], stop={"max_steps": 30})).page
    expect(page.locator("#verdicts")).to_contain_text("1.9×10⁻⁹")  # 2 × 0.5³⁰


def test_a_run_that_is_simply_on_its_way_has_no_button(playground):
    page = playground.open(function("x^2", 0.1, start=[1], stop={"max_steps": 5})).page
    verdict = page.locator("#verdicts li")
    expect(verdict).to_have_attribute("data-code", "still_descending")
    expect(verdict.get_by_role("button")).to_be_hidden()
    playground.open(function("x^2", 0.1, start=[1], stop={"step_tol": 0.1}))
    verdict.get_by_role("button", name="Running on").click()
    expect(verdict).to_have_attribute("data-code", "minimum")


def test_a_typed_model_opens_with_a_fitter_beside_plain_descent(playground):
    page = playground.open({"problem": {"kind": "regression", "dataset": "saturation"}}).page
    page.get_by_label("Model", exact=True).select_option("formula")
    page.locator("#model-formula").fill("a exp(-b x) + c")
    expect(page.locator("#verdicts li b")).to_have_text(["Levenberg-Marquardt", "Gradient descent"])
    expect(page.locator("#verdicts li").first).to_have_attribute("data-code", "minimum")
    assert not playground.linked()["view"].get("selected")
    page.get_by_label("Model", exact=True).select_option("network")
    assert "levenberg_marquardt" not in str(playground.settle().last_sent()["methods"])
    expect(page.locator("#refusal")).to_be_empty()


def test_a_method_that_the_server_chose_is_shown_and_kept(playground):
    model = {"name": "formula", "formula": "a(1 - exp(-b x))"}
    page = playground.open({"problem": {"kind": "regression", "dataset": "saturation", "model": model}}).page
    expect(page.get_by_label("Optimizer")).to_have_value("levenberg_marquardt")
    type_into(page, "Learning rate", "0.5")
    assert playground.settle().last_sent()["methods"] == [
        {"optimizer": {"name": "levenberg_marquardt"}, "learning_rate": 0.5}
    ]
