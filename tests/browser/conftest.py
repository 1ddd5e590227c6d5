"""Real Chromium against the real server. Every test fails on a console error or a request elsewhere."""

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.playground import LAPTOP, PATIENCE_SECONDS, Playground, launch_chromium

expect.set_options(timeout=1000 * PATIENCE_SECONDS / 3)


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        chromium = launch_chromium(playwright)
        yield chromium
        chromium.close()


@pytest.fixture
def new_playground(browser, server_url):
    """Makes tabs in fresh profiles: `new_playground(viewport=PHONE, locale="ko", color_scheme="dark")`."""
    tabs = []

    def make(url=server_url, **options):
        context = browser.new_context(**{"viewport": LAPTOP, "locale": "en-US"} | options)
        tabs.append(Playground(context.new_page(), url))
        return tabs[-1]

    yield make
    faults = [fault for tab in tabs for fault in tab.faults]
    for tab in tabs:
        tab.page.context.close()
    assert faults == []


@pytest.fixture
def playground(new_playground):
    """A laptop's tab, in English. Call its `open(request, view)`. Its `page` is Playwright's."""
    return new_playground()


@pytest.fixture
def runs_of(client):
    """The API's own answers to a comparison request, to hold the picture against."""
    return lambda request: client.post("/comparisons", json=request).raise_for_status().json()["runs"]
