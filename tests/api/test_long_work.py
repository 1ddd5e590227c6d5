"""Progress, time limits, cancelling, the bounded queue and draining, on a real server."""

import json
import time
from contextlib import closing

import pytest

from tests.api.asking import ENDLESS, SMALL, SMALL_END, STREAM, events, eventually, fault, posting
from tests.servers import Server

pytestmark = pytest.mark.slow

ENDLESS_SWEEP = ENDLESS | {
    "stop": {"max_steps": 1_000_000},
    "axes": [{"vary": "start.x", "from": -2, "to": 2, "count": 1_000}],
}
LONG_WORK = pytest.mark.parametrize(
    ("path", "body"), [("/runs", ENDLESS), ("/sweeps", ENDLESS_SWEEP)], ids=["run", "sweep"]
)


@pytest.fixture(scope="module")
def narrow(tmp_path_factory):
    """A server with room for one heavy job."""
    with closing(Server(tmp_path_factory.mktemp("narrow"), max_heavy_jobs=1, max_seconds=600)) as server:
        server.wait_until_ready().client.post("/runs", json=SMALL)
        yield server


@pytest.fixture(scope="module")
def hasty(tmp_path_factory):
    with closing(Server(tmp_path_factory.mktemp("hasty"), max_seconds=0.6)) as server:
        yield server.wait_until_ready()


def heavy_status(server):
    with server.client.stream("POST", "/runs", json=ENDLESS, headers=STREAM) as answer:
        return answer.status_code


def test_a_quick_stream_has_progress_and_then_the_plain_answer(client):
    answer = client.post("/runs", json=SMALL, headers=STREAM)
    assert answer.headers["content-type"].startswith("text/event-stream")
    *progress, last = events(answer)
    assert {name for name, _ in progress} == {"progress"}
    assert last == ("result", client.post("/runs", json=SMALL).json())


def test_bad_input_is_an_ordinary_error_even_when_a_stream_is_asked_for(client):
    assert fault(client.post("/runs", json={}, headers=STREAM))["type"] == "missing"


@LONG_WORK
def test_long_work_streams_progress_and_answers_at_the_time_limit(hasty, path, body):
    *progress, (name, result) = events(hasty.client.post(path, json=body, headers=STREAM))
    shares = [data["done"] for _, data in progress]
    assert shares == sorted(shares)
    assert 0 <= shares[0] <= shares[-1] < 1
    assert name == "result"
    assert result["request"]["seed"] == 0


def test_the_time_limit_keeps_what_was_computed(hasty):
    answer = hasty.client.post("/runs", json=ENDLESS).json()
    assert answer["stopped_by"] == "time_limit"
    assert 0 < answer["steps"] == answer["trajectory"]["step"][-1] < ENDLESS["stop"]["max_steps"]


def test_a_full_queue_refuses_heavy_work_and_still_answers_small_requests(narrow):
    eventually(lambda: heavy_status(narrow) == 200)

    def refusal():
        with narrow.client.stream("POST", "/runs", json=ENDLESS, headers=STREAM) as holding:
            if holding.status_code == 200:
                small = narrow.client.post("/runs", json=SMALL)
                assert small.json()["final"]["params"] == pytest.approx(SMALL_END)
                return [narrow.client.post("/runs", json=ENDLESS, headers=each) for each in ({}, STREAM)]
        return None

    for answer in eventually(refusal):
        assert fault(answer, 503)["type"] == "server.busy"
        assert int(answer.headers["retry-after"]) > 0


@LONG_WORK
@pytest.mark.parametrize("accept", ["application/json", "text/event-stream"])
def test_leaving_ends_the_work(narrow, path, body, accept):
    def holds_the_queue_until_it_leaves():
        with posting(narrow.port, path, json.dumps(body).encode(), accept=accept):
            time.sleep(0.2)  # A head start, or the request below would be the one to get the place.
            return heavy_status(narrow) == 503

    eventually(holds_the_queue_until_it_leaves)
    eventually(lambda: heavy_status(narrow) == 200)


def test_a_signal_to_stop_lets_running_work_answer_and_exits(start_server):
    server = start_server(drain_seconds=0.3, max_seconds=600)
    with server.client.stream("POST", "/runs", json=ENDLESS, headers=STREAM) as answer:
        server.ask_to_stop()
        name, result = list(events(answer))[-1]
    assert (name, result["stopped_by"]) == ("result", "time_limit")
    assert server.process.wait(30) == 0
