"""Constants as sliders, and a typed schedule."""

import pytest
from playwright.sync_api import expect

from tests.browser.playground import function, middle


def test_constants_come_and_go_with_the_formula(playground):
    page = playground.open(function("x^2 + y^2", 0.05, start=[3, 1])).page
    box = page.get_by_role("textbox", name="Formula", exact=True)
    box.fill("")
    box.press_sequentially("f(x, y) = x^2 + k y^2", delay=30)
    assert playground.settle().last_sent()["problem"]["constants"] == {"k": 1}
    view, ground = (
        playground.layout("#landscape-ground")["xaxis"]["range"],
        playground.traces("#landscape-ground"),
    )

    slider = page.get_by_role("slider", name="Constant k")
    page.mouse.move(*middle(slider))
    page.mouse.down()
    k = playground.settle().last_sent()["problem"]["constants"]["k"]
    assert 4 < k < 6 and playground.traces("#landscape-ground") != ground
    page.mouse.up()
    assert playground.settle().paths()[0][1] == pytest.approx([2.7, 1 - 0.1 * k])
    assert playground.layout("#landscape-ground")["xaxis"]["range"] == pytest.approx(view)

    page.get_by_role("combobox", name="Hold a variable…").select_option("x")
    assert playground.linked()["request"]["problem"]["constants"] == {"k": k, "x": 3}
    page.reload()
    page.get_by_role("button", name="Make x a variable again").click()
    assert playground.settle().last_sent()["problem"]["constants"] == {"k": k}
    box.fill("f(x, y, k) = x^2 + k^2 + y^2")
    assert "constants" not in playground.settle().last_sent()["problem"]

    box.fill(r"\sum_{i=1}^n (x_i - i)^2")
    page.get_by_role("slider", name="Constant n").press("ArrowLeft")
    assert playground.settle().paths()[0][-1] == pytest.approx([1, 2], abs=1e-6)
    expect(page.locator("#refusal")).to_be_hidden()


def test_a_schedule_is_typed_on_the_card(playground):
    page = playground.open(function("x^2 + y^2", 0.1, start=[1, 1], stop={"max_steps": 2})).page
    page.get_by_role("combobox", name="Schedule").select_option("formula")
    box = page.locator(".run").get_by_role("textbox", name="Formula")
    box.fill("eta0/t")
    box.press("Enter")
    expect(page.locator("#refusal-beside")).to_contain_text("write (t + 1)")
    box.fill("eta0/(t + 1)")
    box.press("Enter")
    assert playground.settle().paths()[0][-1] == pytest.approx([0.72, 0.72])


def test_a_typed_model_holds_a_parameter(playground):
    model = {"name": "formula", "formula": "a x + b"}
    problem = {"kind": "regression", "data": {"x": [0, 1, 2], "y": [1, 3, 5]}, "target": "y", "model": model}
    page = playground.open({"problem": problem, "methods": [{}]}).page
    page.get_by_role("combobox", name="Hold a variable…").select_option("b")
    number = page.get_by_role("textbox", name="Constant b")
    number.fill("0")
    number.press("Enter")
    assert playground.settle().paths()[0][-1][0] == pytest.approx(13 / 5)
    page.get_by_role("combobox", name="Model").select_option("linear")
    assert "constants" not in playground.settle().last_sent()["problem"]
    expect(page.locator("#refusal")).to_be_hidden()
