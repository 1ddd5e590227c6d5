"""The page against a real server with room for one heavy job."""

from contextlib import closing, contextmanager

import pytest
from playwright.sync_api import expect

from tests.browser.playground import function
from tests.servers import Server

NOISY = {"optimizer": {"name": "adam"}, "noise": 1}
SHORT = function("sin(x) + cos(y) + exp(sin(xy))", NOISY, stop={"max_steps": 5})
ENDLESS = {"problem": SHORT["problem"], "method": NOISY, "stop": {"max_steps": 100_000_000}}


@pytest.fixture(scope="module")
def small_server(tmp_path_factory):
    with closing(Server(tmp_path_factory.mktemp("small"), max_heavy_jobs=1)) as server:
        yield server.wait_until_ready()


@pytest.fixture
def student(new_playground, small_server):
    playground = new_playground(small_server.url)
    yield playground
    playground.faults = [fault for fault in playground.faults if "status of 503" not in fault]


@contextmanager
def occupied(server):
    """Someone else's long run has the only place."""
    for _ in range(100):  # The test before may still be leaving it.
        with server.client.stream(
            "POST", "/runs", json=ENDLESS, headers={"Accept": "text/event-stream"}
        ) as run:
            if run.status_code == 200:
                yield
                return
    pytest.fail("The place never came free")


def set_steps(page, steps):
    page.get_by_role("textbox", name="Steps", exact=True).fill(str(steps))
    page.keyboard.press("Enter")


def test_a_run_that_waits_for_its_turn_says_so_and_can_be_given_up(student, small_server):
    page = student.open(SHORT).page
    page.get_by_text("Start, seed and stopping").click()
    with occupied(small_server):
        set_steps(page, 1_000_000)
        expect(page.locator("#notices")).to_contain_text("busy")
        expect(page.locator("#activity")).to_be_visible()
        expect(page.locator("#verdicts ul")).to_be_hidden()
        page.get_by_role("button", name="Cancel").click()
        expect(page.locator("#notice-server")).to_have_count(0)
        expect(page.locator("#activity")).to_have_attribute("hidden", "")

        page.get_by_role("button", name="Run again").click()
        expect(page.locator("#notices")).to_contain_text("busy")
    expect(page.locator("#playback .total")).to_have_text("of 1,000,000")
    expect(page.locator("#notice-server")).to_have_count(0)


def test_an_upload_waits_for_its_turn(student, small_server):
    page = student.open(SHORT).page
    rows = "".join(f"{row},{row * row % 7}\n" for row in range(40_000))
    file = {"name": "marks.csv", "mimeType": "text/csv", "buffer": f"hours,mark\n{rows}".encode()}
    with occupied(small_server):
        page.get_by_label("Table file").set_input_files(file)
        expect(page.locator("#notices")).to_contain_text("busy")
        expect(page.get_by_role("dialog")).to_have_count(0)
    expect(page.locator("#table-card")).to_contain_text("40,000")


def test_work_that_nobody_wants_any_more_is_dropped(playground):
    page, held = playground.page, {}
    for path in ("runs", "races"):
        page.route(f"**/api/v1/{path}", lambda route, path=path: held.update({path: route.request}))
    playground.open(SHORT, {"pinned": [ENDLESS], "drawer": "race"}, wait=False)
    expect(page.locator("#explore-race")).to_be_visible()
    while len(held) < 2:
        page.wait_for_timeout(20)
    page.route("**/comparisons", lambda _: None)
    with page.expect_event("requestfailed", lambda _: all(request.failure for request in held.values())):
        page.locator(".preset-strip button").first.click()


def test_a_retry_carries_the_newest_settings(playground):
    page = playground.open(SHORT).page
    page.route(
        "**/comparisons", lambda route: route.fulfill(status=429, headers={"Retry-After": "1"}), times=1
    )
    playground.sent.clear()
    page.get_by_role("slider", name="Learning rate").evaluate(
        """(slider) => {
            let stop = 0;
            setInterval(() => {
                slider.value = 10 * ++stop;
                slider.dispatchEvent(new Event("input"));
            }, 40);
        }"""
    )
    while len(sent := [body for name, body in playground.sent if name == "comparisons"]) < 2:
        page.wait_for_timeout(20)
    assert sent[0] != sent[1]
