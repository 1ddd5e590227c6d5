"""Failures that no real request should cause, made by routes of the test's own."""

import asyncio
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from starlette.requests import Request

from descentlab.api.envelope import Envelope
from descentlab.api.jobs import perform
from descentlab.api.settings import settings
from descentlab.messages.errors import InputError
from tests.api.asking import STREAM, events, fault


def answer_to(work, headers=None, client=("127.0.0.1", 1)):
    async def app(scope, receive, send):
        request = Request(scope, receive)
        await request.body()
        await (await perform(request, work))(scope, receive, send)

    async def ask():
        transport = httpx.ASGITransport(Envelope(app), client=client)
        async with httpx.AsyncClient(transport=transport) as asking:
            return await asking.post("http://localhost/", headers=headers)

    with ThreadPoolExecutor(1) as thread:  # Playwright keeps an event loop running in this one.
        return thread.submit(asyncio.run, ask()).result()


def failing(error, after_seconds=0):
    def work(watch):
        until = time.thread_time() + after_seconds
        while time.thread_time() < until:
            watch.proceed(0.5)
        raise error

    return work


def test_a_crash_has_the_usual_shape_and_keeps_users_data_out_of_a_classrooms_log(monkeypatch, caplog):
    monkeypatch.setattr(settings(), "classroom", True)
    answer = answer_to(failing(KeyError("private cell")))
    assert fault(answer, 500)["type"] == "server.internal"
    assert "KeyError" in caplog.text
    assert "private cell" not in caplog.text + answer.text


def test_running_out_of_memory_is_a_refusal():
    assert fault(answer_to(failing(MemoryError())), 413)["type"] == "server.out_of_memory"


def test_a_late_failure_ends_the_stream_with_an_error_event():
    error = InputError("validation.missing", ("start",), field="`start`")
    first, *_, (name, data) = events(answer_to(failing(error, 0.3), STREAM | {"Accept-Language": "ko"}))
    assert (first, name, data["status"]) == (("progress", {"done": 0.5}), "error", 422)
    assert data["detail"] == [
        {"loc": ["body", "start"], "msg": "`start` 항목이 필요합니다.", "type": "missing"}
    ]


@pytest.mark.parametrize(("address", "encoding"), [("127.0.0.1", None), ("192.0.2.1", "gzip")])
def test_answers_are_compressed_only_for_other_machines(address, encoding):
    numbers = list(range(5_000))
    answer = answer_to(lambda _watch: numbers, client=(address, 1))
    assert (answer.headers.get("content-encoding"), answer.json()) == (encoding, numbers)


def test_too_many_pending_requests_are_refused(monkeypatch):
    monkeypatch.setattr(settings(), "max_pending_jobs", 0)
    answer = answer_to(lambda _watch: pytest.fail("It ran."))
    assert (fault(answer, 503)["type"], answer.headers["retry-after"]) == ("server.busy", "2")
