"""Everything on the page can be read, in the words of the page."""

import json
import re
import subprocess
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect

from descentlab.operations.catalog.catalog import WORKSPACE
from tests.browser.playground import LAPTOP, PHONE, fragment, function

UNREADABLE_TEXT = Path(__file__).with_name("unreadable_text.js").read_text(encoding="utf-8")
ROSENBROCK = {
    "problem": {"kind": "function", "preset": "rosenbrock"},
    "methods": [{"learning_rate": 0.000475}, {"optimizer": "momentum"}, {"optimizer": "adam"}],
    "stop": {"max_steps": 200},
}
HOUSES = {"problem": {"kind": "regression", "dataset": "houses"}, "stop": {"max_steps": 100}}
CLOSE_UP = {"window": {"x": [0.99951, 0.999512], "y": [-0.999512, -0.99951]}}
VIEWS = {
    "runs": (ROSENBROCK, {"cursor": 3}),
    "close up": (
        function("(x-1)^2 + (y+1)^2 + 0.9995", 1e-7, start=[0.999511, -0.999511], stop={"max_steps": 9}),
        CLOSE_UP,
    ),
    "at the minimum": (
        function("x^2 + y^2", 0.01, start=[0.1, 0.1], stop={"max_steps": 5}),
        {"window": {"x": [-3, 3], "y": [-3, 3]}},
    ),
    "five parameters": (function("a^2 + 2b^2 + 3c^2 + 4d^2 + 5g^2", start=[1, 2, 3, -1, -2]), {}),
    "houses": (HOUSES, {}),
    "variants": (WORKSPACE, {"lineup": {}, "data": {"trail": True}}),
    "long names": (
        HOUSES | {"methods": [{"optimizer": "levenberg_marquardt", "schedule": "exponential"}]},
        {},
    ),
    "houses' rates": (HOUSES, {"drawer": "rates"}),
    "lesson": (ROSENBROCK, {"tab": "lessons", "lessons": {"id": "02-one-step", "step": 1, "reply": 1}}),
    **{
        name: (ROSENBROCK, {"drawer": name})
        for name in ("summary", "iterations", "rates", "race", "seeds", "stationary", "convexity")
    },
}
PROJECTOR = {"width": 1280, "height": 720}
SCREENS = {"desktop": (LAPTOP, "/"), "projector": (PROJECTOR, "/?projector=true"), "phone": (PHONE, "/")}


def type_into(page, name, text):
    box = page.get_by_role("textbox", name=name, exact=True)
    box.fill(text)
    box.press("Enter")


@pytest.mark.parametrize("language", ["en", "ko"])
@pytest.mark.parametrize("screen", SCREENS)
def test_no_text_is_cut_off_or_lies_on_other_text(new_playground, screen, language):
    viewport, path = SCREENS[screen]
    playground = new_playground(viewport=viewport, locale=language).open(path=path)
    findings = {}
    for name, (request, view) in VIEWS.items():
        playground.page.evaluate(
            "link => { location.hash = link; }", fragment({"request": request, "view": view})
        )
        findings[name] = playground.settle().page.evaluate(UNREADABLE_TEXT)
    assert {name: found for name, found in findings.items() if found} == {}


def test_the_search_for_unreadable_text_finds_some(playground):
    page = playground.open(ROSENBROCK).page
    page.evaluate("""() => {
        const [first, second] = document.querySelectorAll("#curves .xtick");
        second.setAttribute("x", first.getAttribute("x"));
        document.querySelector("#curves .ytick").setAttribute("x", 2);
        document.querySelector(".rate .number").style.cssText = "width: 3rem";
    }""")
    kinds = [finding.partition(":")[0] for finding in page.evaluate(UNREADABLE_TEXT)]
    assert kinds == ["cut, curves", "cut, Learning rate", "overlap, curves"]


@pytest.mark.parametrize(
    ("methods", "names"),
    [
        ([0.1, 0.01, 0.25], ["η = 0.1", "η = 0.01", "η = 0.25"]),
        (
            [{"optimizer": {"name": "momentum", "momentum": beta}} for beta in (0.5, 0.9)],
            ["β = 0.5", "β = 0.9"],
        ),
        ([0.1, 0.1], ["(1)", "(2)"]),
    ],
)
def test_runs_are_named_by_what_differs(playground, methods, names):
    page = playground.open(function("x^2 + 4y^2", *methods, start=[3, 1], stop={"max_steps": 5})).page
    endings = [re.compile(f"^[A-Za-z ]+ (· )?{re.escape(name)}$") for name in names]
    expect(page.locator("#verdicts b")).to_have_text(endings)


def test_a_refusal_has_the_controls_label_and_stands_beside_it(playground):
    page = playground.open(HOUSES, {"drawer": "seeds"}).page
    type_into(page, "Seeds", "0")
    expect(page.locator("#explore-seeds .error")).to_contain_text("“Seeds” must be at least")
    type_into(page, "Learning rate", "0")
    for place in ("#refusal", ".run .rate + .error"):
        expect(page.locator(place)).to_have_text("“Learning rate” must be greater than 0.")
    type_into(page, "Learning rate", "0.1")
    page.get_by_text("Loss, penalty and holdout").click()
    type_into(page, "Holdout", "2")
    expect(page.locator("#data-pane .field + .error")).to_contain_text("“Holdout” must be")


def test_number_boxes_take_decimal_commas_and_fractions(playground):
    page = playground.open(function("x^2", start=[1], stop={"max_steps": 1})).page
    for text, rate in [("0,1", 0.1), ("1/2", 0.5), ("0,125", 0.125), ("1,250", 0.125), ("1/0", 0.125)]:
        type_into(page, "Learning rate", text)
        assert playground.settle().last_sent()["methods"] == [{"learning_rate": rate}]
    expect(page.get_by_role("textbox", name="Learning rate")).to_have_attribute("aria-invalid", "true")


def test_the_map_colours_every_cell_that_makes_progress(playground, client):
    playground.open(ROSENBROCK | {"start": [-1, 2]}, {"drawer": "rates"})
    chart = client.post("/rate-maps", json=playground.last_sent("rate-maps")).json()
    traces = [each for each in playground.traces("#rate-map") if each["meta"] in ("map", "progress")]
    coloured = np.isfinite(np.array([each["z"] for each in traces], float)).any(axis=0)
    lower = (np.array(chart["final_loss"], float) < 104) & (np.array(chart["outcome"]) < 2)  # f(−1, 2) = 104
    assert (coloured == lower).all() and lower.mean() > 0.5


def test_a_chords_ends_are_read_and_typed(playground):
    view = {"drawer": "convexity", "explore": {"chord": {"a": [1, 2], "b": [-1, 0.5]}}}
    page = playground.open(function("x^2 + y^2", start=[3, 3]), view).page
    expect(page.get_by_role("textbox", name="End x of the chord")).to_have_value("1, 2")
    type_into(page, "End x′ of the chord", "(-1/2, 3)")
    asked = playground.settle().last_sent("chords")
    assert (asked["a"], asked["b"]) == ([1, 2], [-0.5, 3])


@pytest.mark.parametrize("secure", [True, False])
def test_iterations_are_copied_for_a_spreadsheet(new_playground, secure):
    playground = new_playground(permissions=["clipboard-read", "clipboard-write"])
    request = function("x^2 + 2y^2", 0.125, start=[4, 2], stop={"max_steps": 2})
    page = playground.open(request, {"drawer": "iterations"}).page
    page.evaluate("window.board = navigator.clipboard")
    if not secure:  # As on a classroom's server.
        page.evaluate("delete Navigator.prototype.clipboard")
    page.locator("#iterations").get_by_role("button", name="Copy").click()
    expect(page.locator("#toasts")).to_contain_text("Copied")
    assert [line.split("\t") for line in page.evaluate("board.readText()").splitlines()] == [
        ["Step", "x", "y", "Loss", "∂f/∂x", "∂f/∂y", "η", "Δx", "Δy"],
        ["0", "4", "2", "24", "8", "8", "0.125", "-1", "-1"],
        ["1", "3", "1", "11", "6", "4", "0.125", "-0.75", "-0.5"],
    ]


@pytest.mark.parametrize(("kind", "derivatives", "steps"), [("gradient", True, 1), ("momentum", False, 2)])
def test_the_working_shows_all_that_leads_to_the_answer(playground, kind, derivatives, steps):
    page = playground.open(function("x^2"), {"tab": "lessons"}).page
    page.get_by_role("button", name="Practice problems").click()
    page.get_by_label("Kind", exact=True).select_option(kind)
    count = playground.settle().page.get_by_label("Your answer").get_attribute("placeholder").count(",") + 1
    type_into(page, "Your answer", ", ".join(["77"] * count))
    page.get_by_role("button", name="Show the working").click()
    expect(page.locator(".step-check .step-lines")).to_have_count(steps)
    expect(page.locator(".step-check .wrapping-math")).to_have_count(count * derivatives)


def test_a_columns_brackets_enclose_it_without_a_mathematics_font(playground):
    page = playground.open(function("x^2 + y^2 + z^2", start=[1, 2, 3])).page
    page.evaluate("document.documentElement.style.setProperty('--math', 'monospace')")
    column = page.locator("#step .array").first
    expect(column).to_have_css("border-left-style", "solid")
    assert column.bounding_box()["height"] >= column.locator("mtable").bounding_box()["height"] > 40


def test_share_opens_at_once_while_the_server_is_away(playground):
    page = playground.open().page
    with playground.delaying("classroom"):
        for _ in range(2):
            page.get_by_role("button", name="Share").click()
            expect(page.get_by_role("textbox", name="Link")).to_have_value(re.compile("#v1="))
            page.keyboard.press("Escape")
    expect(playground.settle().page.get_by_role("dialog")).to_have_count(0)


def test_a_korean_class_code_works_in_the_exported_command_and_the_docs(new_playground, start_server):
    playground = new_playground(start_server(class_code="수학 1반").url)
    page = playground.open(
        function("x^2", 0.25, start=[4], stop={"max_steps": 1}), path="/?code=수학 1반"
    ).page
    page.get_by_role("button", name="Export").click()
    page.get_by_role("menuitem", name="curl").click()
    printed = subprocess.run(
        ["sh", "-c", page.locator("dialog pre").inner_text()], capture_output=True, check=True
    )
    assert json.loads(printed.stdout)["final"]["params"] == [2]

    page.goto(f"{playground.url}/docs")
    page.locator(".auth-wrapper .authorize").click()
    page.locator(".modal-ux input").fill("수학 1반")
    page.locator(".modal-ux .authorize").click()
    page.locator(".modal-ux .btn-done").click()
    run = page.locator("#operations-Runs-run")
    run.locator(".opblock-summary-control").click()
    run.get_by_role("button", name="Execute").click()
    expect(run.locator(".live-responses-table")).to_contain_text('"steps": 100')


def test_a_phone_keeps_playback_and_an_experiments_picture_in_sight(new_playground):
    playground = new_playground(viewport=PHONE)
    page = playground.open(ROSENBROCK).page
    page.locator("#curves").scroll_into_view_if_needed()
    expect(page.locator("#play")).to_be_in_viewport(ratio=1)

    playground.open(ROSENBROCK, {"tab": "lessons", "lessons": {"id": "02-one-step", "step": 2, "reply": 1}})
    page.locator(".tries button").first.click()
    expect(page.locator("#landscape")).to_be_in_viewport(ratio=0.99)


def test_a_phone_shows_a_prediction_beside_all_its_inputs(new_playground):
    page = new_playground(viewport=PHONE).open(HOUSES).page
    page.get_by_role("button", name="Predict new rows").click()
    expect(page.locator("td.prediction")).not_to_be_empty()
    top = page.locator("td.prediction").bounding_box()["y"]
    for control in page.locator("dialog td :is(input, select)").all():
        expect(control).to_be_in_viewport(ratio=1)
        assert control.bounding_box()["y"] + control.bounding_box()["height"] <= top


def test_rare_optimizers_are_folded_under_more(playground):
    page = playground.open(function("x^2 + y^2")).page
    menu = page.get_by_label("Optimizer", exact=True)
    expect(menu).not_to_contain_text("Lion")
    menu.select_option(label="More…")
    expect(page.get_by_role("button", name="Levenberg-Marquardt")).to_be_disabled()
    page.keyboard.press("Escape")
    expect(menu).to_have_value("gd")
    menu.select_option(label="More…")
    page.get_by_role("button", name="Lion").click()
    expect(menu).to_have_value("lion")
    expect(page.locator("#verdicts b")).to_have_text("Lion")


def test_decimal_ticks_stand_level_and_explores_tabs_fill_their_rows(playground):
    view = {"window": {"x": [-0.02, 0.02], "y": [-0.02, 0.02]}, "drawer": "summary"}
    page = playground.open(function("x^2 + y^2", start=[0.01, 0.01]), view).page
    expect(page.locator("#landscape .ytick").first).to_have_text(re.compile("−0.0"))
    expect(page.locator("#landscape .ytick[transform]")).to_have_count(0)
    rows = Counter(tab.bounding_box()["y"] for tab in page.locator("#drawer .segmented button:visible").all())
    assert len(rows) <= 2
    assert min(rows.values()) >= 3
