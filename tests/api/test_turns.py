"""The queue of heavy jobs, with jobs that do nothing but take their turns."""

import queue
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from descentlab.api import turns as scheduling
from descentlab.api.errors import Refusal
from descentlab.api.turns import CROWD, Job, Turns
from tests.api.asking import eventually


@pytest.fixture
def pool():
    with ThreadPoolExecutor(8) as threads:
        yield threads


def holding(pool, turns):
    """A job that has a turn, and keeps it until the event is set."""
    release, job = threading.Event(), Job(turns, bulky=True)
    pool.submit(job.run, lambda _watch: release.wait(30))
    eventually(lambda: job.heavy)
    return release


def test_heavy_jobs_alternate_and_never_exceed_the_cores(pool, monkeypatch):
    monkeypatch.setattr(scheduling, "LIGHT_SECONDS", -1)
    monkeypatch.setattr(scheduling, "TURN_SECONDS", -1)
    turns, order, inside = Turns(cores=1, capacity=4), [], threading.Lock()

    def work(name, watch):
        for _ in range(5):
            assert inside.acquire(blocking=False)
            order.append(name)
            time.sleep(0.001)
            inside.release()
            watch.proceed()

    release, futures = holding(pool, turns), []
    for name in "abc":
        job = Job(turns)
        futures.append(pool.submit(job.run, lambda watch, name=name: work(name, watch)))
        eventually(lambda job=job: job.heavy)
    release.set()
    for future in futures:
        future.result(30)
    assert "".join(order) == "abc" * 5


def test_a_full_queue_refuses_only_heavy_jobs(pool):
    turns = Turns(cores=1, capacity=1)
    release = holding(pool, turns)
    with pytest.raises(Refusal) as refusal:
        Job(turns, bulky=True).run(lambda _watch: None)
    assert (refusal.value.status, list(refusal.value.headers)) == (503, ["Retry-After"])
    assert Job(turns).run(lambda watch: watch.proceed())
    release.set()


def test_a_refused_request_is_not_begun_again_while_the_queue_stays_full(pool):
    turns = Turns(cores=1, capacity=1)
    release = holding(pool, turns)
    with pytest.raises(Refusal):
        Job(turns, bulky=True, identity="sweep").run(lambda _watch: None)
    with pytest.raises(Refusal):
        Job(turns, identity="sweep")
    assert Job(turns, identity="run").run(lambda _watch: "done") == "done"
    release.set()
    pool.shutdown()
    assert Job(turns, identity="sweep").run(lambda _watch: "done") == "done"


def test_a_waiting_job_that_is_cancelled_gives_up_its_place(pool):
    turns = Turns(cores=1, capacity=2)
    release = holding(pool, turns)
    for _ in range(2):
        job = Job(turns, bulky=True)
        waiting = pool.submit(job.run, lambda _watch: pytest.fail("It ran."))
        eventually(lambda job=job: job.heavy)
        job.cancel()
        assert waiting.exception(30).key == "server.client_left"
    release.set()


def test_a_job_that_keeps_its_turn_too_long_is_passed(pool, monkeypatch):
    turns = Turns(cores=1, capacity=2)
    release = holding(pool, turns)
    monkeypatch.setattr(scheduling, "LAPSE_SECONDS", 0)
    assert pool.submit(Job(turns, bulky=True).run, lambda _watch: "done").result(20) == "done"
    release.set()


def test_a_crowd_of_light_jobs_keeps_a_core(monkeypatch):
    monkeypatch.setattr(scheduling, "CROWD_SECONDS", 60)
    turns = Turns(cores=4, capacity=2)
    assert Job(turns, light=False).run(lambda watch: watch.threads) == 4
    assert {Job(turns).run(lambda watch: watch.threads) for _ in range(CROWD + 1)} == {4}
    assert Job(turns, light=False).run(lambda watch: watch.threads) == 3


def test_a_heavy_job_gives_way_until_the_light_ones_are_done(pool, monkeypatch):
    monkeypatch.setattr(scheduling, "PATIENCE", 1e9)
    monkeypatch.setattr(scheduling, "LONGEST_REST_SECONDS", 30)
    turns, order, arrivals = Turns(cores=2, capacity=2), [], queue.SimpleQueue()

    def work(watch):
        time.sleep(0.001)
        arrivals.put(Job(turns))
        watch.proceed()
        order.append("heavy")

    heavy = pool.submit(Job(turns, light=False).run, work)
    light = arrivals.get(timeout=30)
    time.sleep(0.05)
    light.run(lambda _watch: order.append("light"))
    heavy.result(30)
    assert order == ["light", "heavy"]


@pytest.mark.parametrize(("crowd", "rests"), [(CROWD, True), (1, False)])
def test_reading_a_large_body_is_followed_by_a_rest_only_in_a_crowd(monkeypatch, crowd, rests):
    monkeypatch.setattr(scheduling, "CROWD_SECONDS", 60)
    monkeypatch.setattr(scheduling, "TURN_SECONDS", -1)
    monkeypatch.setattr(scheduling, "PATIENCE", 1e9)
    monkeypatch.setattr(scheduling, "LONGEST_REST_SECONDS", 0.2)
    turns, glances = Turns(cores=2, capacity=2), []
    for _ in range(crowd):
        Job(turns).run(lambda _watch: None)
    monkeypatch.setattr(scheduling, "time", SimpleNamespace(**vars(time) | {"sleep": glances.append}))
    Job(turns, light=False).run(lambda watch: watch.proceed())
    assert bool(glances) == rests


def test_a_job_takes_its_turn_before_a_step_too_long_to_interrupt():
    job = Job(Turns(cores=2, capacity=2))
    job.run(lambda watch: watch.expect_steps_of(1.0))
    assert job.heavy


def test_light_jobs_that_never_end_only_slow_a_heavy_one():
    turns = Turns(cores=2, capacity=2)
    Job(turns)
    assert Job(turns, light=False).run(lambda watch: [watch.proceed() for _ in range(3)]) == [True] * 3


def test_light_jobs_run_one_after_another_unless_one_lingers(pool, monkeypatch):
    monkeypatch.setattr(scheduling, "ENTRY_SECONDS", 60)
    turns, inside = Turns(cores=2, capacity=2), threading.Lock()

    def alone(_watch):
        assert inside.acquire(blocking=False)
        time.sleep(0.002)
        inside.release()

    for future in [pool.submit(Job(turns).run, alone) for _ in range(8)]:
        future.result(30)

    monkeypatch.setattr(scheduling, "ENTRY_SECONDS", 0.01)
    both = threading.Barrier(2, timeout=30)
    assert set(pool.map(lambda _: Job(turns).run(lambda _watch: both.wait()), range(2))) == {0, 1}
