"""Real servers for the tests that go through HTTP or a browser."""

import os
import signal
from contextlib import ExitStack, closing

import pytest

from tests.servers import Server


@pytest.fixture(scope="session", autouse=True)
def heed_ctrl_c():
    """A shell starts its background jobs with SIGINT ignored, and some tests send it."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """One server with default settings and its own data folder, shared by all tests."""
    with closing(Server(tmp_path_factory.mktemp("server"))) as shared:
        yield shared.wait_until_ready()


@pytest.fixture(scope="session")
def server_url(server):
    return server.url


@pytest.fixture(scope="session")
def client(server):
    """An httpx client whose paths start at /api/v1, as in `client.post("/runs", json=...)`."""
    return server.client


@pytest.fixture
def start_server(tmp_path_factory):
    """Starts further servers for one test: `start_server("--classroom", max_steps=5)`."""
    with ExitStack() as servers:

        def start(*arguments, wait=True, **settings):
            started = Server(tmp_path_factory.mktemp("server"), *arguments, **settings)
            servers.enter_context(closing(started))
            return started.wait_until_ready() if wait else started

        yield start


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if {"server", "start_server", "browser"} & set(item.fixturenames):
            item.add_marker("slow")


def _failed_if_skipped_in_ci(report):
    """CI installs all that any test needs, so there a skip hides a fault."""
    if os.environ.get("CI") and report.skipped and not hasattr(report, "wasxfail"):
        report.outcome = "failed"
        report.longrepr = f"Skipped, which CI doesn't allow: {report.longrepr}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _failed_if_skipped_in_ci((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _failed_if_skipped_in_ci((yield))
