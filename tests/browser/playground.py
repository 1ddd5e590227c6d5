"""Drives the page in Chromium as a user would, and reads back what it drew."""

import base64
import json
import os
import shutil
import time
import zlib
from contextlib import contextmanager
from dataclasses import dataclass
from urllib.parse import urlsplit

from playwright.sync_api import ViewportSize

CLASSROOM_HOST = "lectern.test"  # This machine, under a name that a browser doesn't take for secure.
QUIET_FLAGS = [
    f"--host-resolver-rules=MAP {CLASSROOM_HOST} 127.0.0.1",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
    "--enable-unsafe-swiftshader",  # WebGL for the 3D view, where there is no graphics card.
]
LAPTOP: ViewportSize = {"width": 1366, "height": 768}
PHONE = {"width": 390, "height": 844}
# The server compresses its answers for other machines only. It believes this of a proxy on its own.
FROM_THE_ROOM = {"X-Forwarded-For": "192.0.2.1"}
PATIENCE_SECONDS = 60
QUIET_MILLISECONDS = 200  # Longer than any of the page's own pauses before a request or a redraw.
# Plotly makes one Error as it loads. With a debugger attached, and only then, Chromium parses the whole
# script three more times for that error's line numbers.
SPARE_PLOTLYS_ERROR = """
window.Error = new Proxy(Error, {
    construct: (...call) => document.currentScript?.id === "plotly" ? {} : Reflect.construct(...call),
});
"""


def launch_chromium(playwright):
    """The one that DESCENTLAB_CHROMIUM names, else one on PATH, else Playwright's own."""
    on_path = map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])
    path = os.environ.get("DESCENTLAB_CHROMIUM") or next(filter(None, on_path), None)
    return playwright.chromium.launch(executable_path=path, args=QUIET_FLAGS)


def fragment(state):
    packed = zlib.compress(json.dumps(state).encode())
    return "#v1=" + base64.urlsafe_b64encode(packed).decode().rstrip("=")


def read_fragment(url):
    return json.loads(zlib.decompress(base64.urlsafe_b64decode(url.split("#v1=")[1] + "==")))


class Playground:
    """One tab. `faults` collects console errors, failed answers and requests to other origins."""

    def __init__(self, page, url):
        self.page = page
        self.url = url
        self.faults = []
        self.sent = []  # (endpoint, body) of every JSON POST
        self._in_flight = set()
        self._events = 0
        page.set_default_timeout(1000 * PATIENCE_SECONDS)
        page.add_init_script(SPARE_PLOTLYS_ERROR)
        page.on("pageerror", lambda error: self.faults.append(error.stack or error.message))
        page.on("console", self._on_console)
        page.on("request", self._on_request)
        page.on("requestfinished", self._on_finished)
        page.on("requestfailed", self._on_finished)

    def _on_console(self, message):
        # Chromium logs every refusal itself. The API's 4xx are answers that the page is meant to get.
        refusal = "status of 4" in message.text and "/api/v1/" in message.location["url"]
        if message.type == "error" and not refusal:
            self.faults.append(f"{message.text} ({message.location['url']})")

    def _on_request(self, request):
        if request.url.startswith(("data:", "blob:")):
            return
        if urlsplit(request.url).netloc != urlsplit(self.url).netloc:
            self.faults.append(f"A request left the origin: {request.url}")
        if request.is_navigation_request():
            self._in_flight.clear()
        if request.method == "POST" and "json" in request.headers.get("content-type", ""):
            self.sent.append((request.url.split("/api/v1/")[1], request.post_data_json))
        self._in_flight.add(request)
        self._events += 1

    def _on_finished(self, request):
        self._in_flight.discard(request)
        self._events += 1

    def open(self, request=None, view=None, *, path="/", wait=True):
        """`request` is a comparison's or a single run's. `path` may have a query, as "/?lang=ko"."""
        link = fragment({"request": request, "view": view or {}}) if request else ""
        self.page.goto(self.url + path + link)
        if wait:
            self.page.wait_for_selector("#landscape .plot, #refusal:not(:empty)", state="attached")
            self.page.wait_for_selector("html[data-ready]", state="attached")
            self.settle()
        return self

    def settle(self):
        """Waits until nothing is in flight and nothing new has been asked for a moment."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while time.monotonic() < deadline:
            before = self._events
            self.page.evaluate(
                "ms => new Promise(done => requestAnimationFrame(() => setTimeout(done, ms)))",
                QUIET_MILLISECONDS,
            )
            self.page.evaluate("new Promise(requestAnimationFrame)")
            if not self._in_flight and self._events == before:
                return self
        raise TimeoutError(f"Still waiting for {[request.url for request in self._in_flight]}")

    @contextmanager
    def delaying(self, endpoint):
        """A slow network: requests to the endpoint go out only when the block ends."""
        held, address = [], f"**/api/v1/{endpoint}"
        self.page.route(address, lambda route: route.continue_() if held is None else held.append(route))
        yield
        waiting, held = held, None
        for route in waiting:
            route.continue_()

    def last_sent(self, endpoint="comparisons"):
        return next(body for name, body in reversed(self.sent) if name == endpoint)

    def linked(self):
        """The state that the address holds, once it has caught up."""
        self.settle().settle()
        return read_fragment(self.page.url)

    def traces(self, within, role=None):
        """The traces of the figure inside a selector. Paths and curves have their role as `meta`."""
        drawn = self._plot(within).evaluate("plot => JSON.parse(JSON.stringify(plot.data))")
        drawn.sort(key=lambda trace: trace.get("legendrank", 0))  # The selected run is drawn last.
        return [trace for trace in drawn if role in (None, trace.get("meta"))]

    def layout(self, within):
        return self._plot(within).evaluate("plot => JSON.parse(JSON.stringify(plot.layout))")

    def paths(self):
        """Each run's drawn path, as a list of [x, y]."""
        traces = self.traces("#landscape-paths", "path")
        return [[list(point) for point in zip(trace["x"], trace["y"], strict=True)] for trace in traces]

    def pixel(self, x, y):
        """Where on the screen the flat landscape's axes put a point."""
        return self._plot("#landscape-ground").evaluate(
            """(plot, point) => {
                const { x, y, width, height } = plot.querySelector(".area").viewBox.baseVal;
                const { left, top } = plot.getBoundingClientRect();
                const [across, up] = [plot.layout.xaxis, plot.layout.yaxis].map(
                    ({ range: [low, high] }, axis) => (point[axis] - low) / (high - low));
                return [left + x + across * width, top + y + (1 - up) * height];
            }""",
            [x, y],
        )

    def drag(self, locator, to, steps=5):
        """Drags an element's middle to a pixel."""
        self.page.mouse.move(*middle(locator))
        self.page.mouse.down()
        self.page.mouse.move(*to, steps=steps)
        self.page.mouse.up()
        return self.settle()

    def _plot(self, within):
        # A figure is redrawn just after the frame that follows a change.
        self.page.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")
        return self.page.locator(f"{within} .plot").first


@dataclass
class Exchange:
    method: str = ""
    path: str = ""
    headers: dict | None = None  # None if the browser's cache answered.
    body: str = ""
    received: int = 0  # Bytes, with the headers.


class Traffic:
    """What a tab sends over the network, as Chromium itself reports it."""

    def __init__(self, page):
        self._exchanges = {}
        session = page.context.new_cdp_session(page)
        session.on("Network.requestWillBeSent", self._on_request)
        session.on("Network.requestWillBeSentExtraInfo", self._on_headers)
        session.on("Network.loadingFinished", self._on_finished)
        session.send("Network.enable")

    def _of(self, event):
        return self._exchanges.setdefault(event["requestId"], Exchange())

    def _on_request(self, event):
        exchange, request = self._of(event), event["request"]
        exchange.method, exchange.path = request["method"], urlsplit(request["url"]).path
        exchange.body = request.get("postData", "")

    def _on_headers(self, event):
        self._of(event).headers = event["headers"]

    def _on_finished(self, event):
        self._of(event).received = int(event["encodedDataLength"])

    def take(self):
        """The exchanges since the last call, in order."""
        taken, self._exchanges = self._exchanges.values(), {}
        return [exchange for exchange in taken if exchange.headers and exchange.received]


def middle(locator):
    box = locator.bounding_box()
    return [box["x"] + box["width"] / 2, box["y"] + box["height"] / 2]


def function(formula, *methods, **fields):
    """A comparison request for a formula. Each method is a dict, or a plain learning rate."""
    listed = [method if isinstance(method, dict) else {"learning_rate": method} for method in methods]
    return {"problem": {"kind": "function", "formula": formula}, "methods": listed or [{}], **fields}
