"""Times the page in Chromium: its first picture, each drag, and each view and click.

python -m benchmarks.page [load] [drags] [function] [data] [lessons]
"""

import statistics
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from playwright.sync_api import Browser, Locator, Page, sync_playwright

from benchmarks.features import CHAIN, METHODS
from benchmarks.harness import as_csv, linear_table, serving
from tests.browser.playground import (
    FROM_THE_ROOM,
    LAPTOP,
    SPARE_PLOTLYS_ERROR,
    fragment,
    launch_chromium,
    middle,
)

PROBE = Path(__file__).with_name("page_probe.js")
LOADS = 3
DRAG_SECONDS = 1.0
TURNS = (20, 13)  # Moves before a drag turns back, across and down.

FOUR_RUNS = {
    "problem": {"kind": "function", "preset": "rosenbrock"},
    "methods": METHODS,
    "stop": {"max_steps": 500},
}
FOUR_FITS = FOUR_RUNS | {"problem": {"kind": "regression", "dataset": "line"}}
FIFTY_VARIABLES = FOUR_RUNS | {"problem": {"kind": "function", "formula": CHAIN}}
FUNCTIONS = {"2 variables": "(1 - x)^2 + 20(y - x^2)^2", "50 variables": CHAIN}
TABLES = {"60 × 2": (60, 1), "100,000 × 9": (100_000, 8)}
TOOLS = ["Iterations", "Rate finder", "Fair race", "Seeds", "Stationary", "Convexity"]
LINES = ["#landscape-paths .trace-line", "#curves .trace-line"]


class Tab:
    """A new profile, whose cache is empty. `times` has each click's first sign and result, in ms."""

    def __init__(self, page: Page) -> None:
        self.page = page
        self.times: dict[str, list[float]] = {}

    def open(self, url: str, request: dict[str, Any] | None = None) -> None:
        self.page.goto(f"{url}/{fragment({'request': request}) if request else ''}", wait_until="commit")
        self._await_page()

    def reload(self) -> None:
        self.page.reload(wait_until="commit")
        self._await_page()

    def _await_page(self) -> None:
        self.first_picture()
        self.page.wait_for_selector("html[data-ready]")
        self.page.wait_for_timeout(400)

    def first_picture(self) -> float:
        return float(self.page.evaluate("probe.firstPicture")[1])

    def slider(self, name: str) -> list[float]:
        control = self.page.get_by_role("slider", name=name, exact=True).first
        control.scroll_into_view_if_needed()
        return middle(control)

    def button(self, name: str, within: str = "body") -> Locator:
        return self.page.locator(within).get_by_role("button", name=name, exact=True).first

    def time(self, work: str, act: Callable[[], Any], until: str | None = None) -> None:
        self.page.evaluate("until => probe.arm(until)", until)
        act()
        self.times[work] = self.page.evaluate("probe.read()")

    def click(self, name: str, within: str = "body", work: str = "", until: str | None = None) -> None:
        self.time(work or name, self.button(name, within).click, until)

    def export(self, name: str, downloads: bool = True) -> None:
        entry = self.page.get_by_role("menuitem", name=name)

        def save() -> None:
            with self.page.expect_download():
                entry.click()

        self.button("Export").click()
        self.time(name, save if downloads else entry.click)
        self.page.keyboard.press("Escape")

    def export_picture(self) -> None:
        def save() -> None:
            with self.page.expect_download():
                self.button("PNG", "dialog[open]").click()

        self.button("Export").click()
        self.page.get_by_role("menuitem", name="Picture or animation").click()
        self.time("A picture as PNG", save)
        self.page.keyboard.press("Escape")

    def drag(
        self,
        grip: list[float],
        paces: tuple[float, float],
        parts: list[str],
        seconds: float = DRAG_SECONDS,
        fewest_moves: int = 0,
    ) -> float:
        """Fresh frames a second, to and fro. The mouse moves by `paces` whenever the page is ready."""
        browser_input = self.page.context.new_cdp_session(self.page)
        gesture: dict[str, Any] = {"type": "mouseMoved", "button": "left", "buttons": 1}
        self.page.mouse.move(*grip)
        self.page.evaluate("probe.arm()")
        self.page.mouse.down()
        self.page.evaluate("probe.read()")
        self.page.evaluate("parts => probe.countFresh(parts)", parts)
        began, moves = time.monotonic(), 0
        while (elapsed := time.monotonic() - began) < seconds or moves < fewest_moves:
            moves += 1
            x, y = (
                pace * abs((moves + turn) % (2 * turn) - turn)
                for pace, turn in zip(paces, TURNS, strict=True)
            )
            browser_input.send("Input.dispatchMouseEvent", gesture | {"x": grip[0] + x, "y": grip[1] + y})
        frames = self.page.evaluate("probe.fresh.frames")
        self.page.mouse.up()
        self.page.wait_for_timeout(250)
        return float(frames / elapsed)

    def drag_start(self, seconds: float = DRAG_SECONDS, fewest_moves: int = 0) -> float:
        return self.drag(middle(self.button("Start point")), (5, -6), LINES, seconds, fewest_moves)

    def scrub_in_3d(self, seconds: float = DRAG_SECONDS) -> float:
        self.click("3D")
        return self.drag(
            self.slider("Step"), (-5, 0), ["#solid-paths .trace-line", "#curves .cursor"], seconds
        )


@contextmanager
def blank_tab(browser: Browser) -> Iterator[Tab]:
    with browser.new_context(viewport=LAPTOP, extra_http_headers=FROM_THE_ROOM) as context:
        page = context.new_page()
        page.add_init_script(SPARE_PLOTLYS_ERROR)
        page.add_init_script(path=PROBE)
        page.set_default_timeout(30_000)
        page.wait_for_timeout(150)  # A new profile is still starting up.
        yield Tab(page)


@contextmanager
def new_tab(browser: Browser, url: str, request: dict[str, Any] | None = None) -> Iterator[Tab]:
    with blank_tab(browser) as tab:
        tab.open(url, request)
        yield tab


def show(columns: dict[str, dict[str, str]], title: str) -> None:
    print(f"\n| {title} | {' | '.join(columns)} |\n| --- |{' --: |' * len(columns)}")
    for work in dict.fromkeys(work for cells in columns.values() for work in cells):
        print(f"| {work} | {' | '.join(cells.get(work, '') for cells in columns.values())} |", flush=True)


def show_clicks(columns: dict[str, dict[str, list[float]]]) -> None:
    def cell(sign: float, result: float) -> str:
        return f"{result:,.0f}" + (f" ({sign:,.0f})" if result > 100 else "")

    cells = {size: {work: cell(*pair) for work, pair in times.items()} for size, times in columns.items()}
    show(cells, "Milliseconds to the result (to the first sign of progress)")


def load(browser: Browser, url: str) -> None:
    cold, warm = [], []
    for _ in range(LOADS):
        with new_tab(browser, url) as tab:
            cold.append(tab.first_picture())
            with tab.page.expect_navigation(url=lambda _: True, wait_until="load"):
                tab.page.evaluate(
                    "addEventListener('click', () => sessionStorage.clicked = Date.now(), true)"
                )
                tab.button("한국어").click()
            tab.page.wait_for_selector("html[lang=ko]")
            warm.append(
                tab.page.evaluate("async () => (await probe.firstPicture)[0] - sessionStorage.clicked")
            )
    times = {"First picture, empty cache": cold, "The other language": warm}
    show(
        {"Median": {work: f"{statistics.median(each):,.0f}" for work, each in times.items()}}, "Milliseconds"
    )


def drag_rates(tab: Tab, solid: bool) -> Iterator[tuple[str, float]]:
    yield "The start", tab.drag_start()
    yield "A rate", tab.drag(tab.slider("Learning rate"), (-2, 0), LINES)
    yield "Playback's slider", tab.drag(tab.slider("Step"), (-5, 0), [LINES[0], "#curves .cursor"])
    x, y = middle(tab.page.locator("#landscape .stage"))
    yield "Panning", tab.drag([x + 200, y - 150], (-3, 4), [LINES[0]])
    if solid:
        yield "Playback's slider in 3D", tab.scrub_in_3d()


def drags(browser: Browser, url: str) -> None:
    columns = {}
    for size, request in {
        "2 variables": FOUR_RUNS,
        "Line, 60 rows": FOUR_FITS,
        "50 variables": FIFTY_VARIABLES,
    }.items():
        with new_tab(browser, url, request) as tab:
            columns[size] = {work: f"{rate:.0f}" for work, rate in drag_rates(tab, request is FOUR_RUNS)}
    show(columns, "Fresh results a second, dragging")


def visit_views(tab: Tab) -> None:
    page = tab.page
    tab.time("Move the start", page.locator("#landscape .handles").click)
    tab.click("Zoom in")
    tab.time("Another chart", lambda: page.locator("#curves .title").select_option("grad_norm"))
    tab.click("Next step", "#step")
    tab.click("Check my step", work="Open “Check my step”")
    page.get_by_role("textbox", name="Your answer").fill("1, 2")
    tab.click("Check", work="… and check an answer")
    tab.click("Dark theme")
    tab.click("Basins", work="Basins, the first map", until="#basins-legend:not([data-cells='0'])")
    tab.click("Contour")
    tab.click("Explore", work="Summary")
    for tool in TOOLS:
        tab.click(tool, "#drawer")
    tab.click("Close", "#drawer", "Close Explore")
    tab.export_picture()
    tab.export("Trajectories as CSV")
    tab.export("Run as a PyTorch script", downloads=False)
    tab.click("3D")


def function(browser: Browser, url: str) -> None:
    columns = {}
    for size, formula in FUNCTIONS.items():
        with new_tab(browser, url, FOUR_RUNS) as tab:
            box = tab.page.get_by_role("textbox", name="Formula")
            tab.time("Type a formula", lambda box=box, text=formula: box.fill(text))
            visit_views(tab)
            columns[size] = tab.times
    show_clicks(columns)


def data(browser: Browser, url: str) -> None:
    columns = {}
    for size, shape in TABLES.items():
        file: Any = {"name": "table.csv", "mimeType": "text/csv", "buffer": as_csv(*linear_table(*shape))}
        with new_tab(browser, url, FOUR_RUNS) as tab:
            tab.click("Data", "#tabs", "The Data tab")
            chooser = tab.page.get_by_label("Table file")
            tab.time("Upload and fit", lambda chooser=chooser, file=file: chooser.set_input_files(file))
            for view in ("Residuals", "Coefficients", "Fit"):
                tab.click(view, "#fit")
            visit_views(tab)
            columns[size] = tab.times
    show_clicks(columns)


def lessons(browser: Browser, url: str) -> None:
    with new_tab(browser, url) as tab:
        page = tab.page
        tab.time("Another preset", page.locator(".preset-strip [aria-pressed=false]").first.click)
        tab.click("Add a run")
        tab.time("The gallery", page.locator("#function-pane .section-title button").click)
        page.keyboard.press("Escape")
        tab.click("Share")
        page.keyboard.press("Escape")
        tab.click("Projector mode")
        tab.click("Lessons", "#tabs", "The Lessons tab")
        tab.time("Open a lesson", page.locator(".contents button").first.click)
        tab.time("Its next step", page.locator("#lesson-next").click)
        tab.button("All lessons").click()
        tab.click("Practice problems")
        show_clicks({"The opening page": tab.times})


PARTS = {part.__name__: part for part in (load, drags, function, data, lessons)}


def main() -> None:
    parts = [PARTS.get(name) or sys.exit(__doc__) for name in sys.argv[1:] or PARTS]
    with serving() as wire, sync_playwright() as playwright, launch_chromium(playwright) as browser:
        for part in parts:
            part(browser, wire.server.url)


if __name__ == "__main__":
    main()
