"""The page against a server that is slow, busy, away, starting or locked."""

import pytest
from playwright.sync_api import expect

from tests.browser.playground import function

COMPARISONS = "**/api/v1/comparisons"
BOWL = function("x^2 + y^2", 0.25, start=[4, 2], stop={"max_steps": 1})


def set_rate(page, rate):
    page.get_by_role("textbox", name="Learning rate").fill(str(rate))
    page.keyboard.press("Enter")


def test_a_late_reply_never_overwrites_a_newer_one(playground):
    page = playground.open(BOWL).page
    # The first reply is held back, and ignores being aborted, as one already on its way would.
    page.evaluate(
        """() => {
            const real = fetch;
            window.fetch = (url, options) => {
                if (!url.endsWith("comparisons")) return real(url, options);
                window.fetch = real;
                const reply = real(url, { ...options, signal: null });
                return new Promise((resolve) => setTimeout(() => resolve(reply), 600));
            };
        }"""
    )
    for rate in [0.5, 0.375, 0.125]:
        set_rate(page, rate)
    page.wait_for_timeout(700)
    assert playground.settle().paths() == [[[4, 2], [3, 1.5]]]


def test_only_the_newest_state_follows_the_request_in_flight(playground):
    page = playground.open(BOWL).page
    playground.sent.clear()
    page.get_by_role("slider", name="Learning rate").evaluate(
        """async (slider) => {
            for (let stop = 300; stop < 340; stop++) {
                slider.value = stop;
                slider.dispatchEvent(new Event("input"));
                await null;
            }
        }"""
    )
    playground.settle()
    rates = [body["methods"][0]["learning_rate"] for name, body in playground.sent if name == "comparisons"]
    assert len(rates) == 2
    assert playground.paths()[0][1][0] == pytest.approx(4 - 8 * rates[-1])
    assert float(page.get_by_role("textbox", name="Learning rate").input_value()) == rates[-1]


@pytest.mark.parametrize("status", [429, 503])
def test_a_busy_server_is_waited_for(playground, status):
    page = playground.open(BOWL).page
    page.route(COMPARISONS, lambda route: route.fulfill(status=status, headers={"Retry-After": "1"}), times=1)
    playground.sent.clear()
    set_rate(page, 0.125)
    expect(page.locator("#notices")).to_contain_text("busy")
    expect(page.locator("#notices")).to_be_empty()
    assert playground.settle().paths() == [[[4, 2], [3, 1.5]]]
    assert [name for name, _ in playground.sent].count("comparisons") == 2
    playground.faults = [fault for fault in playground.faults if "status of 503" not in fault]


def test_the_page_outlives_its_server(new_playground, start_server):
    server = start_server()
    playground = new_playground(server.url)
    page = playground.open(BOWL).page
    server.kill()
    set_rate(page, 0.125)
    expect(page.locator("#notices")).to_contain_text("isn't answering")
    assert playground.paths() == [[[4, 2], [2, 1]]]

    start_server(port=server.port)
    expect(page.locator("#notices")).to_be_empty()
    assert playground.settle().paths() == [[[4, 2], [3, 1.5]]]
    playground.faults = [fault for fault in playground.faults if "net::ERR_" not in fault]


def test_a_starting_server_says_what_it_is_doing(playground):
    page, held = playground.page, []
    page.route(COMPARISONS, lambda route: held.append(route))
    page.route(
        "**/health", lambda route: route.fulfill(status=503, json={"detail": [{"msg": "Compiling 3 of 9"}]})
    )
    playground.open(BOWL, wait=False)
    expect(page.locator("#notices")).to_have_text("Compiling 3 of 9")
    held[0].continue_()
    expect(page.locator("#notices")).to_be_empty()
    assert playground.settle().paths() == [[[4, 2], [2, 1]]]
    playground.faults = [fault for fault in playground.faults if "status of 503" not in fault]


def test_a_long_run_shows_progress_and_can_be_cancelled(playground):
    noisy = {"optimizer": {"name": "adam"}, "noise": 1}
    page = playground.open(function("sin(x) + cos(y) + exp(sin(xy))", noisy, stop={"max_steps": 5})).page
    before = playground.paths()
    page.get_by_text("Start, seed and stopping").click()
    page.get_by_role("textbox", name="Steps", exact=True).fill("100,000,000")
    page.keyboard.press("Enter")
    expect(page.locator("#progress progress")).not_to_have_js_property("value", 0)
    with page.expect_event("requestfailed"):
        page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_role("button", name="Run again")).to_be_visible()
    assert playground.settle().paths() == before

    page.get_by_role("textbox", name="Steps", exact=True).fill("7")
    page.keyboard.press("Enter")
    expect(page.locator("#progress")).to_be_hidden()
    assert len(playground.settle().paths()[0]) == 8


def test_a_class_code_is_asked_for_or_taken_from_the_qr_code(new_playground, start_server):
    server = start_server(class_code="경사 7")
    typist, scanner = new_playground(server.url), new_playground(server.url)
    page = typist.open(BOWL, wait=False).page
    for code, refused in [("wrong", True), ("경사 7", False)]:
        page.get_by_label("Type the code").fill(code)
        page.keyboard.press("Enter")
        expect(page.get_by_text("That isn't this class's code.")).to_be_visible(visible=refused)
    expect(page.get_by_role("button", name="Start point")).to_be_visible()

    assert scanner.open(BOWL, path="/?code=경사 7").paths() == typist.settle().paths()
    assert "code=" not in scanner.page.url.split("#")[0]


def test_the_share_dialog_hands_out_the_classroom_address(playground):
    picture = "data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 1 1'/>"
    room = {"enabled": True, "address": "http://192.0.2.7:8000", "qr_code": picture, "code_required": False}
    playground.page.route("**/classroom", lambda route: route.fulfill(json=room))
    page = playground.open(BOWL).page
    page.get_by_role("button", name="Share").click()
    expect(page.get_by_role("img", name="QR code")).to_have_attribute("src", picture)
    assert page.get_by_role("textbox", name="Link").input_value().startswith("http://192.0.2.7:8000/#v1=")
