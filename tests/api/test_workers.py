"""Whatever a request does, the room goes on. `unruly.py` does the worst on demand."""

import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress

import psutil
import pytest

from tests.api.asking import SMALL, SMALL_END, STREAM, events, eventually, fault, posting
from tests.api.unruly import COMMAND
from tests.servers import Server

pytestmark = pytest.mark.slow

STUBBORN = {"seconds": 1e9, "polite": False}
MEGABYTE = 1 << 20


def unruly_server(folder, **settings):
    return closing(Server(folder.mktemp("unruly"), command=COMMAND, workers=2, **settings))


@pytest.fixture(scope="module")
def room(tmp_path_factory):
    settings = {"classroom": True, "max_seconds": 600, "max_working_bytes": 200 * MEGABYTE}
    with unruly_server(tmp_path_factory, stall_seconds=3, **settings) as server:
        server.client.timeout = 40
        yield server.wait_until_ready()


@pytest.fixture(scope="module")
def hasty(tmp_path_factory):
    with unruly_server(tmp_path_factory, max_seconds=3) as server:
        yield server.wait_until_ready()


def do(server, headers=None, **deed):
    return server.client.post("/deeds", json=deed, headers=headers)


def begin(server, **deed):
    return posting(server.port, "/deeds", json.dumps(deed).encode())


def tries(diary):
    return [int(pid) for pid in diary.read_text().split()] if diary.exists() else []


def let_work(diary, seconds):
    worker = psutil.Process(eventually(lambda: tries(diary))[0])
    until = sum(worker.cpu_times()[:2]) + seconds
    eventually(lambda: sum(worker.cpu_times()[:2]) > until)


def has_ended(pid):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    return True


def answers_small_requests(server):
    return server.client.post("/runs", json=SMALL).json()["final"]["params"] == pytest.approx(SMALL_END)


def test_a_crash_has_the_usual_shape_and_keeps_users_data_out_of_a_classrooms_log(room):
    answer = do(room, end="crash")
    assert fault(answer, 500)["type"] == "server.internal"
    assert "KeyError" in room.log
    assert "private cell" not in room.log + answer.text


def test_a_worker_that_dies_fails_its_own_request_alone(room):
    for _ in range(4):  # More than there are.
        assert fault(do(room, end="death"), 500)["type"] == "server.internal"
    assert answers_small_requests(room)


def test_a_late_failure_ends_the_stream_with_an_error_event(room):
    answer = do(room, STREAM | {"Accept-Language": "ko"}, seconds=0.5, end="input")
    *_, progress, (name, data) = events(answer)
    assert (progress, name, data["status"]) == (("progress", {"done": 0.5}), "error", 422)
    assert data["detail"] == [
        {"loc": ["body", "start"], "msg": "`start` 항목이 필요합니다.", "type": "missing"}
    ]


@pytest.mark.parametrize("size", [5_000, 3 * MEGABYTE])
@pytest.mark.parametrize("accept", [{}, STREAM], ids=["plain", "stream"])
@pytest.mark.parametrize(("address", "encoding"), [("127.0.0.1", None), ("192.0.2.1", "gzip")])
def test_answers_are_compressed_only_for_other_machines(room, size, accept, address, encoding):
    answer = do(room, accept | {"X-Forwarded-For": address}, answer_bytes=size)
    assert (list(events(answer))[-1][1] if accept else answer.json()) == "x" * size
    if not accept:  # A stream that has begun is never compressed.
        assert answer.headers.get("content-encoding") == encoding


def test_work_that_never_listens_ends_with_its_client(room, tmp_path):
    diary = tmp_path / "diary"
    with ExitStack() as clients:
        for _ in range(12):
            clients.enter_context(begin(room, diary=str(diary), **STUBBORN))
        eventually(lambda: len(tries(diary)) >= 12, 120)
        assert answers_small_requests(room)
    eventually(lambda: all(map(has_ended, tries(diary))))
    assert answers_small_requests(room)


def test_work_that_never_listens_ends_at_the_time_limit(hasty, tmp_path):
    diary = tmp_path / "diary"
    refusal = fault(do(hasty, diary=str(diary), **STUBBORN), 413)
    assert (refusal["type"], "3 s" in refusal["msg"]) == ("server.too_slow", True)
    eventually(lambda: has_ended(tries(diary)[0]))


def test_workers_end_with_a_server_that_is_killed(start_server):
    server = start_server()
    children = [child.pid for child in psutil.Process(server.process.pid).children(recursive=True)]
    assert len(children) > 1
    server.kill()
    eventually(lambda: all(map(has_ended, children)))


def test_time_lost_in_the_queue_is_blamed_on_the_server(hasty):
    assert fault(do(hasty, seconds=1e9))["type"] == "reading.too_slow"
    with ThreadPoolExecutor(12) as pool:
        answers = list(pool.map(lambda _: do(hasty, seconds=2), range(12)))
    assert {answer.status_code for answer in answers} - {200} == {503}


def test_long_work_begins_again_in_order_and_shorter_work_passes_it(room, tmp_path):
    diaries, gates = ([tmp_path / f"{kind}{n}" for n in range(4)] for kind in ("diary", "gate"))
    with ThreadPoolExecutor(4) as pool:
        answers = []
        for diary, gate in zip(diaries, gates, strict=True):
            answers.append(pool.submit(do, room, diary=str(diary), until_exists=str(gate)))
            if len(answers) <= 2:  # The places for long work.
                let_work(diary, 1.3)
            else:
                eventually(diary.with_suffix(".left").exists)
        assert do(room, seconds=0.3).status_code == 200
        gates[0].touch()
        eventually(lambda: len(tries(diaries[2])) == 2)
        assert [len(tries(diary)) for diary in diaries] == [1, 1, 2, 1]
        for gate in gates:
            gate.touch()
    assert [answer.result().status_code for answer in answers] == [200] * 4


def test_a_small_request_passes_a_burst_of_long_ones_that_are_not_yet_known_to_be_long(room, tmp_path):
    diary = tmp_path / "diary"
    with ExitStack() as clients:
        for _ in range(30):
            clients.enter_context(begin(room, diary=str(diary), **STUBBORN))
        eventually(lambda: len(tries(diary)) >= 3)
        assert do(room, diary=str(diary)).status_code == 200
        assert len(tries(diary)) < 25
    eventually(lambda: answers_small_requests(room))


def test_work_beyond_the_memory_budget_is_refused(room):
    assert fault(do(room, end="memory"), 413)["type"] == "server.out_of_memory"
    refused = eventually(
        lambda: (answer := do(room, megabytes=400, seconds=1e9)).status_code != 503 and answer
    )
    assert fault(refused, 413)["type"] == "server.out_of_memory"


def test_of_two_jobs_that_fit_only_alone_the_later_is_asked_to_wait(room, tmp_path):
    diary, gate = tmp_path / "diary", tmp_path / "gate"
    with ThreadPoolExecutor(1) as pool:
        first = pool.submit(do, room, diary=str(diary), megabytes=130, until_exists=str(gate))
        let_work(diary, 0.5)
        second = do(room, megabytes=130, seconds=1e9)
        gate.touch()
    assert (fault(second, 503)["type"], second.headers["retry-after"]) == ("server.busy", "2")
    assert first.result().status_code == 200


def test_idle_workers_give_up_their_caches_for_a_job_that_fits(room, tmp_path):
    diary, gate = tmp_path / "diary", tmp_path / "gate"
    with ThreadPoolExecutor(3) as pool:
        for count in (1, 2, 3):  # At once, so that each is in another worker.
            pool.submit(do, room, diary=str(diary), megabytes=40, keeps=True, until_exists=str(gate))
            eventually(lambda count=count: len(tries(diary)) == count)
        gate.touch()
    assert do(room, megabytes=125, seconds=0.3).status_code == 200


def test_an_unread_answer_counts_against_the_budget_until_its_client_is_dropped(room):
    large = {"answer_bytes": 30 * MEGABYTE}
    with begin(room, **large) as deaf:
        assert deaf.recv(12) == b"HTTP/1.1 200"
        assert fault(do(room, **large), 503)["type"] == "server.busy"
        assert answers_small_requests(room)
        eventually(lambda: do(room, **large).status_code == 200)
        received = 0
        with suppress(ConnectionError):
            while piece := deaf.recv(MEGABYTE):
                received += len(piece)
    assert received < large["answer_bytes"]


def test_a_body_that_stops_arriving_is_given_up(room):
    with posting(room.port, "/runs", b'{"problem"', length=100) as silent:
        assert silent.recv(12) == b"HTTP/1.1 408"


def test_too_many_pending_requests_are_refused(start_server, tmp_path):
    server, diary = start_server(command=COMMAND, max_pending_jobs=1), tmp_path / "diary"
    with begin(server, diary=str(diary), seconds=1e9):
        eventually(diary.exists)
        answer = server.client.post("/runs", json=SMALL)
    assert (fault(answer, 503)["type"], answer.headers["retry-after"]) == ("server.busy", "2")
