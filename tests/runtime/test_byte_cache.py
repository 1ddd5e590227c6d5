import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from descentlab.runtime.byte_cache import remembered_once
from descentlab.runtime.watch import Watch


def test_many_who_ask_at_once_wait_for_one_preparation():
    prepared, someone_waits = [], threading.Event()

    def prepare():
        someone_waits.wait(10)
        prepared.append(np.zeros(3))
        return prepared[-1]

    watch = Watch(listener=lambda _: someone_waits.set())
    with ThreadPoolExecutor(6) as pool:
        values = list(pool.map(lambda _: remembered_once("asked at once", prepare, watch), range(6)))
    assert len(prepared) == 1
    assert all(value is prepared[0] for value in values)


def test_fits_beyond_the_working_memory_are_asked_to_wait(start_server):
    client = start_server(max_working_bytes=3_000_000, max_cache_bytes=1).client
    problem = {"kind": "regression", "dataset": "many_rows", "loss": "huber"}  # 2.4 MB of rows.
    short = {"problem": problem, "method": {"learning_rate": 0.01}, "stop": {"max_steps": 1}}
    long = short | {"stop": {"max_steps": 10**5}}
    with client.stream("POST", "/runs", json=long, headers={"Accept": "text/event-stream"}) as running:
        events = running.iter_lines()
        next(line for line in events if line.startswith("data") and line != 'data: {"done":0.0}')
        refused = client.post("/runs", json=short)
        assert (refused.status_code, refused.headers["Retry-After"]) == (503, "2")
    assert any(client.post("/runs", json=short).status_code == 200 for _ in range(500))
