"""Themes, languages, screen sizes, accessibility and exported pictures."""

import re

import pytest
from playwright.sync_api import expect

from descentlab.messages import area
from tests.browser.playground import LAPTOP, PHONE, function
from tests.servers import ROOT

AXE = ROOT / "node_modules" / "axe-core" / "axe.min.js"


def serious_findings(page):
    page.evaluate(AXE.read_text(encoding="utf-8"))
    findings = page.evaluate("axe.run({ resultTypes: ['violations'], preload: false })")["violations"]
    serious = [finding for finding in findings if finding["impact"] in ("serious", "critical")]
    return [(finding["id"], [node["html"] for node in finding["nodes"]]) for finding in serious]


@pytest.mark.skipif(not AXE.exists(), reason="axe-core comes with `npm ci`")
@pytest.mark.parametrize(("viewport", "scheme"), [(LAPTOP, "light"), (PHONE, "dark")])
def test_axe_finds_nothing_serious(new_playground, viewport, scheme):
    playground = new_playground(viewport=viewport, color_scheme=scheme)
    page = playground.open(function("x^2 + 4y^2 + z^2", {"optimizer": {"name": "adam"}}, 10)).page
    page.get_by_role("button", name="More settings").first.click()
    page.get_by_text("Start, seed and stopping").click()
    assert serious_findings(page) == []
    page.get_by_role("button", name="Explore").click()
    page.get_by_role("button", name="Summary").click()
    assert serious_findings(page) == []
    page.get_by_role("button", name="Share").click()
    expect(page.get_by_role("dialog")).to_be_visible()
    assert serious_findings(page) == []
    page.get_by_role("button", name="Make a challenge").click()
    link = page.locator("#challenge-form").get_by_role("textbox", name="Link").input_value()
    assert serious_findings(page) == []
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Export").click()
    page.get_by_role("menuitem", name="Picture").click()
    expect(page.get_by_role("button", name="PNG")).to_be_enabled()
    assert serious_findings(page) == []
    page.keyboard.press("Escape")
    page.goto(link)
    expect(page.locator("#judgement")).to_be_visible()
    playground.settle()
    assert serious_findings(page) == []


@pytest.mark.parametrize("locale", ["en-US", "ko-KR"])
def test_a_phone_shows_the_landscape_first_and_never_scrolls_sideways(new_playground, locale):
    playground = new_playground(viewport=PHONE, locale=locale, has_touch=True)
    page = playground.open().page
    expect(page.locator("html")).to_have_attribute("lang", locale[:2])
    expect(page.locator("#landscape")).to_be_in_viewport(ratio=1)
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]


def test_theme_projector_and_language_keep_the_state_and_are_remembered(playground):
    page = playground.open(function("x^2 + 4y^2", 0.05, start=[3, 1])).page
    (light,) = playground.traces("#landscape-paths")
    page.get_by_role("button", name="Dark theme").click()
    page.get_by_role("button", name="Projector mode").click()
    (dark,) = playground.settle().traces("#landscape-paths")
    assert dark["line"]["color"] != light["line"]["color"]
    assert dark["line"]["width"] > 1.2 * light["line"]["width"]

    page.get_by_role("button", name="한국어").click()
    expect(page.locator("#verdicts")).to_contain_text("경사하강법")
    expect(page.get_by_role("button", name="시작점")).to_be_visible()
    (korean,) = playground.settle().traces("#landscape-paths")
    assert (korean["x"], korean["line"]) == (dark["x"], dark["line"])


def test_every_sentence_that_the_scripts_name_is_in_the_catalogue():
    scripts = "".join(path.read_text(encoding="utf-8") for path in (ROOT / "frontend").rglob("*.js"))
    named = set(re.findall(r'\bt\(\s*"(page\w*)\.(\w+)"', scripts))
    assert len(named) > 50
    assert [f"{name}.{key}" for name, key in named if key not in area(name)] == []


@pytest.mark.parametrize(("motion", "cursors"), [("no-preference", range(9)), ("reduce", [0, 7])])
def test_reduced_motion_plays_in_a_few_jumps(new_playground, motion, cursors):
    playground = new_playground(reduced_motion=motion)
    request = function("x^2 + 4y^2", 0.001, start=[3, 1], stop={"max_steps": 100})
    page = playground.open(request, {"playback": {"speed": 15}}).page
    # The frames are handed out here, 60 ms apart, so that the machine's speed doesn't matter.
    shown = page.evaluate(
        """async () => {
            const [waiting, seen, began] = [[], new Set(), performance.now()];
            window.requestAnimationFrame = (frame) => waiting.push(frame);
            performance.now = () => began;
            document.querySelector("#play").click();
            for (let frame = 0; frame <= 9; frame++) {
                for (const run of waiting.splice(0)) run(began + 60 * frame);
                await new Promise((done) => setTimeout(done));
                seen.add(document.querySelector("#playback [type=range]").valueAsNumber);
            }
            return [...seen];
        }"""
    )
    assert shown == list(cursors)
