"""Writing an update rule on the page."""

from numpy.testing import assert_allclose
from playwright.sync_api import expect

from tests.browser.playground import function


def test_a_built_in_rule_is_opened_changed_broken_and_replaced(playground):
    page = playground.open(function("x^2 + 4y^2", {"optimizer": {"name": "momentum"}}, start=[3, 1])).page
    box, editor = page.get_by_role("textbox", name="Update rule"), page.locator(".rule-editor")
    before = playground.paths()
    expect(box).to_be_hidden()

    page.get_by_role("button", name="More settings").click()
    page.get_by_role("button", name="Edit this rule").click()
    expect(box).to_have_value("v = beta v + g\nw = w - eta v")
    expect(box).to_be_focused()
    assert playground.settle().paths() == before
    rate = playground.last_sent()["methods"][0]["learning_rate"]

    page.get_by_role("textbox", name="Constant beta").fill("0.5")
    box.fill("v = beta v + g")
    box.press("Enter")
    box.press_sequentially("w = w - eta (v")
    expect(editor.locator("mark")).to_have_text("(")
    expect(editor.locator(".error")).to_contain_text("position 13 of line 2")
    box.press_sequentially(" + k g)")
    expect(editor.locator(".error")).to_be_hidden()
    assert_allclose(playground.settle().paths()[0][1], [3 - 2 * rate * 6, 1 - 2 * rate * 8])
    linked = playground.linked()["request"]
    assert linked["methods"][0]["optimizer"]["constants"] == {"beta": 0.5, "k": 1}

    page.reload()
    expect(box).to_have_value("v = beta v + g\nw = w - eta (v + k g)")
    expect(page.locator('.step-line[data-name="v"]')).to_be_visible()

    page.get_by_role("combobox", name="Start from").select_option(label="Polyak's step")
    expect(page.get_by_role("textbox", name="Constant f_min")).to_have_value("0")
    assert_allclose(playground.settle().paths()[0][1], [3 - 0.13 * 6, 1 - 0.13 * 8])
    page.go_back()
    expect(box).to_have_value("v = beta v + g\nw = w - eta (v + k g)")

    page.get_by_role("combobox", name="Optimizer").select_option("newton")
    page.get_by_role("button", name="More settings").click()
    expect(box).to_be_hidden()
    expect(page.get_by_role("button", name="Edit this rule")).to_be_hidden()
