"""Follows the two tours of the docs, and holds the page to what they say.

`python -m tests.browser.tours` remakes their pictures. The formulas look best with one of the
mathematical fonts that css/tokens.css names installed.
"""

import base64
import tempfile
from contextlib import closing
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

from tests.browser.playground import LAPTOP, Playground, launch_chromium
from tests.servers import ROOT, Server

PICTURES = ROOT / "docs" / "pictures"
# The address is only shown. The server listens on loopback.
CLASSROOM = {"classroom": True, "public_url": "http://192.168.0.10:8000"}


class Tour:
    """A tab, worked by the names on its controls. With a `folder`, it keeps its pictures there."""

    def __init__(self, playground, folder=None):
        self.tab, self.page, self.folder = playground.open(), playground.page, folder

    def control(self, role, name):
        """Of several runs' controls, the last run's."""
        return self.page.get_by_role(role, name=name, exact=True).last

    def click(self, name, role="button"):
        self.control(role, name).click()
        self.tab.settle()

    def type(self, name, text):
        self.control("textbox", name).fill(text)
        self.page.keyboard.press("Enter")
        self.tab.settle()

    def choose(self, name, option):
        self.control("combobox", name).select_option(label=option)
        self.tab.settle()

    def sees(self, selector, text):
        expect(self.page.locator(selector)).to_contain_text(text)

    def picture(self, name, selector="body"):
        if not self.folder:
            return
        self.page.mouse.move(0, 0)
        self.page.evaluate("document.activeElement.blur()")
        self.tab.settle().settle()
        path = self.folder / name
        # WebP is a quarter of PNG's size here, and Playwright's own call doesn't offer it.
        clip = self.page.locator(selector).bounding_box() | {"scale": 1}
        shot = self.page.context.new_cdp_session(self.page).send(
            "Page.captureScreenshot", {"format": path.suffix[1:], "quality": 88, "clip": clip}
        )
        path.write_bytes(base64.b64decode(shot["data"]))


def descend_the_valley(tour):
    tour.click("Remove this run")
    tour.click("Remove this run")
    tour.type("Formula", "x^2 + 10y^2")
    tour.type("Starting x", "3")
    tour.type("Starting y", "1")
    tour.type("Learning rate", "0.09")
    tour.sees("#verdicts", "Reached a minimum")


def student(tour):
    assert len({tuple(round(w) for w in path[-1]) for path in tour.tab.paths()}) == 3
    tour.picture("../playground.png")
    before = tour.tab.paths()
    tour.tab.drag(tour.control("button", "Start point"), tour.tab.pixel(-1, 1))
    assert tour.tab.paths() != before

    descend_the_valley(tour)
    assert [y > 0 for _, y in tour.tab.paths()[0][:4]] == [True, False, True, False]
    tour.picture("valley.webp")

    tour.click("Check my step")
    tour.type("Your answer", "3.54, 2.8")
    tour.sees("#step", "Check the sign")
    tour.picture("check.webp", "#step")
    tour.type("Your answer", "2.46, -0.8")
    tour.sees("#step", "Right.")
    tour.click("This step")

    tour.type("Learning rate", "0.11")
    tour.sees("#verdicts", "above the stability limit of 0.1.")
    tour.picture("diverged.webp")
    tour.page.locator("#verdicts").get_by_role("button", name="reaches a minimum").click()
    tour.sees("#verdicts", "Reached a minimum")

    tour.type("Learning rate", "0.01")
    tour.click("Add a run")
    tour.choose("Optimizer", "Momentum")
    tour.type("Learning rate", "0.01")
    tour.sees("#verdicts li:nth-child(1)", "Stopped by the step limit (500)")
    tour.sees("#verdicts li:nth-child(2)", "Converged at step")
    assert min(x for x, _ in tour.tab.paths()[1]) < 0 < min(x for x, _ in tour.tab.paths()[0])
    tour.picture("momentum.webp")

    tour.click("Data")
    assert [len(path) - 1 for path in tour.tab.paths()][::2] == [50, 250]
    tour.sees("#playback", "of 1,000")
    expect(tour.page.locator("#verdicts li[data-code=noise_floor]")).to_have_count(2)
    tour.picture("variants.webp")
    tour.click("Schedules")
    constant, *falling = (curve["y"][-1] for curve in tour.tab.traces("#curves", "run"))
    assert max(falling) < constant / 5
    tour.picture("schedules.webp")

    tour.click("Samples")
    tour.page.get_by_role("button", name="Noisy line").click()
    tour.sees("#verdicts li:first-child", "Converged at step 12.")
    tour.click("Scale features", "switch")
    tour.sees("#verdicts li:first-child", "narrow valley")
    tour.sees("#data-pane", "not there after 500 steps")
    tour.picture("unscaled.webp")


def lecturer(tour):
    tour.click("Basins")
    tour.picture("basins.webp")
    tour.click("Contour")

    descend_the_valley(tour)
    tour.click("Projector mode")
    tour.click("Pin this run as a ghost")
    tour.type("Learning rate", "0.02")
    tour.picture("projector.webp")
    tour.page.evaluate("document.activeElement.blur()")
    tour.page.keyboard.press("ArrowLeft")
    expect(tour.page.locator("#step")).not_to_contain_text("step 0 → 1")
    tour.click("To the end")
    tour.click("Projector mode")

    tour.click("Explore")
    tour.click("Rate finder")
    tour.sees("#drawer", "limit 0.1")
    tour.picture("rates.webp")
    tour.click("Close")

    tour.click("Share")
    tour.sees("dialog[open]", CLASSROOM["public_url"])
    tour.picture("share.webp", "dialog[open]")

    tour.click("Add this view")
    tour.control("textbox", "Title").fill("How large a step?")
    tour.control("textbox", "Note").fill("Raise the rate until the run stops converging.")
    tour.choose("Slider", "Learning rate")
    tour.picture("scene.webp", "dialog[open]")
    tour.click("Add")
    for name in ("Data", "Add this view", "Add", "Function", "Talk (2)", "Present"):
        tour.click(name)
    tour.sees("#stage-slider", "0.02")
    expect(tour.page.locator(".toast")).to_have_count(0)
    tour.picture("presenting.webp")
    tour.page.keyboard.press("PageDown")
    tour.sees("#stage-title", "2 / 2")
    tour.page.keyboard.press("Escape")

    tour.click("Lessons")
    tour.page.get_by_role("button", name="Too small, right, too large").click()
    expect(tour.control("button", "Less than half of the way")).to_be_visible()
    assert [len(path) for path in tour.tab.settle().paths()] == [1]
    tour.click("Less than half of the way")
    tour.picture("lesson.webp")

    tour.click("All lessons")
    tour.click("Practice problems")
    tour.type("Problem number", "7")
    expect(tour.control("button", "Copy link")).to_be_visible()
    tour.picture("practice.webp")


def main():
    PICTURES.mkdir(exist_ok=True)
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(Server(Path(folder), **CLASSROOM).wait_until_ready()) as server,
        sync_playwright() as playwright,
    ):
        browser = launch_chromium(playwright)
        for follow in (student, lecturer):
            page = browser.new_page(viewport=LAPTOP, locale="en-US")
            follow(Tour(Playground(page, server.url), PICTURES))


if __name__ == "__main__":
    main()
