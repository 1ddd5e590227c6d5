"""How soon the page's first picture is up, and how many fresh results a drag draws each second.

python -m benchmarks.page
"""

import math
import statistics
import time
from typing import Any

from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks.harness import serving
from tests.browser.playground import LAPTOP, fragment, launch_chromium, middle

LOADS = 5
DRAG_SECONDS = 4

FOUR_RUNS = {
    "problem": {"kind": "function", "preset": "rosenbrock"},
    "methods": [{"optimizer": {"name": name}} for name in ("gd", "momentum", "rmsprop", "adam")],
    "stop": {"max_steps": 500},
}
FOUR_FITS = FOUR_RUNS | {
    "problem": {"kind": "regression", "data": {"x": list(range(60)), "y": [x + x * x % 7 for x in range(60)]}}
}
# The time of the first frame after the contours, the paths and the loss curves are all there.
WATCH_FIRST_PICTURE = """
window.firstPicture = new Promise((done) => {
    const parts = ["#landscape-ground .contour", "#landscape-paths .js-line", "#curves .js-line"];
    const look = () => parts.every((part) => document.querySelector(part))
        ? requestAnimationFrame(() => done(performance.now()))
        : requestAnimationFrame(look);
    look();
});
"""
# Frames whose paths and loss curves both differ from the frame before.
COUNT_FRESH_FRAMES = """() => {
    const plots = document.querySelectorAll(":is(#landscape-paths, #curves) .js-plotly-plot");
    const shapes = () => [...plots].map((plot) => [...plot.querySelectorAll(".js-line")].map(
        (line) => line.getAttribute("d")).join());
    let seen = shapes();
    window.freshFrames = 0;
    (function look() {
        const now = shapes();
        if (now.every((shape, at) => shape !== seen[at])) window.freshFrames++;
        seen = now;
        requestAnimationFrame(look);
    })();
}"""


def first_picture_seconds(browser: Browser, url: str) -> float:
    """In a new profile, so that the cache is empty."""
    with browser.new_context(viewport=LAPTOP) as context:
        page = context.new_page()
        page.add_init_script(WATCH_FIRST_PICTURE)
        page.goto(url, wait_until="commit")
        return float(page.evaluate("window.firstPicture")) / 1000


def results_a_second(page: Page, grip: list[float], radii: tuple[float, float]) -> float:
    """Drags from `grip` round an ellipse. The mouse moves once for each frame that the page takes."""
    browser_input = page.context.new_cdp_session(page)
    page.mouse.move(*grip)
    page.mouse.down()
    before, began = page.evaluate("window.freshFrames"), time.monotonic()
    gesture: dict[str, Any] = {"type": "mouseMoved", "button": "left", "buttons": 1}
    while (elapsed := time.monotonic() - began) < DRAG_SECONDS:
        x, y = grip[0] + radii[0] * (math.cos(6 * elapsed) - 1), grip[1] + radii[1] * math.sin(6 * elapsed)
        browser_input.send("Input.dispatchMouseEvent", gesture | {"x": x, "y": y})
    frames = page.evaluate("window.freshFrames") - before
    page.mouse.up()
    return float(frames / elapsed)


def drag_rates(browser: Browser, url: str, request: dict[str, Any]) -> dict[str, float]:
    with browser.new_context(viewport=LAPTOP) as context:
        page = context.new_page()
        page.goto(f"{url}/{fragment({'request': request})}", wait_until="networkidle")
        page.wait_for_selector("html[data-ready]")
        page.evaluate(COUNT_FRESH_FRAMES)
        start = middle(page.get_by_role("button", name="Start point"))
        rate = middle(page.get_by_role("slider", name="Learning rate").first)
        return {
            "start": results_a_second(page, start, (-60, 60)),
            "rate": results_a_second(page, rate, (25, 0)),
        }


def main() -> None:
    with serving() as wire:
        server = wire.server
        with sync_playwright() as playwright, launch_chromium(playwright) as browser:
            loads = [first_picture_seconds(browser, server.url) for _ in range(LOADS)]
            print(f"First picture, empty cache: {statistics.median(loads):.2f} s (best {min(loads):.2f} s)")
            for problem, request in [("a function", FOUR_RUNS), ("a fit", FOUR_FITS)]:
                for control, rate in drag_rates(browser, server.url, request).items():
                    print(f"Dragging the {control} on {problem}: {rate:.0f} fresh results a second")


if __name__ == "__main__":
    main()
