"""Typing a formula, and choosing a preset."""

from playwright.sync_api import expect

from tests.browser.playground import function


def formula_box(playground):
    return playground.page.get_by_role("textbox", name="Formula", exact=True)


def test_a_half_typed_formula_keeps_the_picture_and_marks_the_fault(playground):
    request = function("x^2 + 4y^2", 0.05, start=[3, 1])
    page = playground.open(request).page
    paths, ground = playground.paths(), playground.traces("#landscape-ground")

    formula_box(playground).fill("x^2 + sinn(y)")
    expect(page.locator(".formula-box mark")).to_contain_text("sinn")
    expect(page.locator("#formula-error")).to_contain_text("sin")
    formula_box(playground).fill("x^2 + 4y^")
    expect(page.locator("#formula-error")).not_to_contain_text("sin")
    expect(formula_box(playground)).to_have_attribute("aria-invalid", "true")
    assert (playground.settle().paths(), playground.traces("#landscape-ground")) == (paths, ground)
    assert playground.linked()["request"] == request

    formula_box(playground).press_sequentially("4")
    expect(page.locator("#formula-error")).to_be_hidden()
    assert playground.settle().paths()[0][:2] == [[3, 1], [3 - 0.05 * 6, 1 - 0.05 * 16]]
    expect(page.locator("#function-pane .echo > div")).to_have_count(3)
    expect(page.locator("#function-pane .echo math").last).to_contain_text("16")


def test_an_edit_gives_up_a_start_where_the_new_formula_is_undefined(playground):
    page = playground.open(function("x^2", start=[-1])).page
    formula_box(playground).fill("x - ln x")
    expect(page.locator("#function-pane .echo")).to_contain_text("ln")
    assert round(playground.settle().paths()[0][-1][0], 6) == 1
    expect(page.locator("#refusal")).to_be_hidden()


def test_other_variables_start_afresh(playground):
    playground.open(function("x^2 + 4y^2", 0.05, start={"x": 3, "y": 1}))
    formula_box(playground).fill("2w1^2+3w0^2-6w1-6w0+4w1w0+5")
    assert playground.settle().last_sent() == function("2w1^2+3w0^2-6w1-6w0+4w1w0+5")
    w0, w1 = playground.paths()[0][-1]
    assert (round(w0, 6), round(w1, 6)) == (0, 1.5)


def test_every_preset_in_the_gallery_can_be_chosen(playground, client):
    presets = client.get("/catalog").json()["functions"]
    page = playground.open().page
    page.get_by_role("button", name=f"All {len(presets)} functions").click()
    expect(page.locator(".gallery button")).to_have_count(len(presets))
    page.locator(".gallery button[value=beale]").click()
    beale = next(preset for preset in presets if preset["name"] == "beale")
    expect(formula_box(playground)).to_have_value(beale["formula"])
    assert playground.settle().paths()[0][0] == beale["start"]

    formula_box(playground).fill("x^2 +")
    expect(page.locator("#formula-error")).to_be_visible()
    page.locator(".preset-strip [value=bowl]").click()
    expect(page.locator("#formula-error")).to_be_hidden()
