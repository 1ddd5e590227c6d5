"""Whether the server's limits on time and memory hold under the worst that clients do.

    python -m benchmarks.limits [time] [abandoned] [uploads] [memory]

Each part starts its own server on loopback, and stops by itself.
"""

import json
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from typing import Any

import numpy as np

from benchmarks.classroom_requests import Request, bulkiest_work, largest_body, longest_work, upload_table
from benchmarks.clients import process_status
from benchmarks.features import workbook
from benchmarks.harness import linear_table, seconds, serving
from tests.api.asking import SMALL, posting
from tests.servers import Server

TIME_LIMIT = 2
CLASS = 30


def stubborn_work(server: Server, wide: dict[str, Any]) -> dict[str, Request]:
    """Work of which one piece is long."""
    limits, dataset = server.client.get("/catalog").json()["limits"], upload_table(server)
    table = {"kind": "regression", "dataset": dataset, "target": "y"}
    network = table | {"model": {"name": "network", "hidden": [32, 32]}}
    sweep, fit, *_ = longest_work(limits, dataset)
    every_point, _, _, export = bulkiest_work(limits, dataset)
    search = {"optimizer": "gd", "line_search": "backtracking", "learning_rate": 1e300}
    return {
        "Newton with backtracking on exp(x) − x": (
            "/runs",
            {
                "problem": {"kind": "function", "formula": "exp(x)-x"},
                "start": [-720],
                "method": {"optimizer": "newton", "line_search": "backtracking"},
                "stop": {"max_steps": 10**8},
            },
        ),
        "The largest body": largest_body(limits),
        "The closed form of 1,981 parameters": (
            "/runs",
            {"problem": wide | {"model": {"name": "polynomial", "degree": 4}}},
        ),
        "A line search from a rate of 1e300 on a network": ("/runs", {"problem": network, "method": search}),
        "A network's default run": ("/runs", {"problem": network}),
        "A network's longest run": fit,
        "The largest sweep": sweep,
        "The largest answer": every_point,
        "The largest export": export,
    }


@contextmanager
def stubborn_requests(**settings: float) -> Iterator[tuple[Server, dict[str, Request]]]:
    with serving() as patient:
        work = stubborn_work(patient.server, patient.store(*linear_table(6_000, 495)))
        with serving(data_dir=patient.server.data_dir, **settings) as wire:
            yield wire.server, work


def seconds_until_idle(server: Server) -> float:
    began = time.monotonic()
    while time.monotonic() < began + 30:
        used, since = process_status(server)[0], time.monotonic()
        time.sleep(0.2)
        if process_status(server)[0] - used < 0.03:
            break
    return since - began


def time_limit() -> None:
    with stubborn_requests(max_seconds=TIME_LIMIT) as (server, work):
        print(f"| Under a limit of {TIME_LIMIT} s | Answered after | Status | Idle after leaving |")
        for name, (path, body) in work.items():
            content = json.dumps(body).encode()
            answer = server.client.post(path, content=content)
            seconds_until_idle(server)
            with posting(server.port, path, content):
                time.sleep(0.5)
            taken, idle = answer.elapsed.total_seconds(), seconds_until_idle(server)
            print(f"| {name} | {taken:.2f} s | {answer.status_code} | {idle:.1f} s |", flush=True)


def slowest_small_request(server: Server, until: Callable[[], bool]) -> str:
    times = []
    while not (times and until()):
        times.append(seconds(lambda: server.client.post("/runs", json=SMALL).raise_for_status()))
        time.sleep(0.05)
    return f"small requests took {1e3 * np.median(times):.0f} ms, and at most {1e3 * max(times):.0f} ms"


def for_seconds(duration: float) -> Callable[[], bool]:
    until = time.monotonic() + duration
    return lambda: time.monotonic() > until


def abandoned() -> None:
    with stubborn_requests() as (server, work):
        path, body = work["The closed form of 1,981 parameters"]
        with posting(server.port, path, json.dumps(body).encode()):
            time.sleep(2.5)  # Its rows are prepared by then.
        print(f"The closed form of 1,981 parameters: idle {seconds_until_idle(server):.1f} s after leaving")
        path, body = work["A line search from a rate of 1e300 on a network"]
        for delay in (0, 0.1):
            with ExitStack() as clients:
                for seed in range(45):
                    content = json.dumps(body | {"seed": seed}).encode()
                    clients.enter_context(posting(server.port, path, content))
                time.sleep(delay)
                meanwhile = slowest_small_request(server, for_seconds(8))
            idle = seconds_until_idle(server)
            print(f"{delay} s after 45 line searches: {meanwhile}. Idle {idle:.1f} s after they left")


def uploads() -> None:
    book = workbook(40_000, 0)
    # Bytes after a zip archive's end change the file, and not the table.
    for kind, books in (("equal", [book] * CLASS), ("different", [book + b" " * n for n in range(CLASS)])):
        with serving() as wire, ThreadPoolExecutor(CLASS) as students:
            sent = [students.submit(wire.server.client.post, "/datasets", files={"file": b}) for b in books]
            meanwhile = slowest_small_request(wire.server, lambda sent=sent: all(s.done() for s in sent))
        times = [each.result().elapsed.total_seconds() for each in sent]
        statuses = dict(Counter(each.result().status_code for each in sent))
        print(
            f"{CLASS} {kind} workbooks of {len(book) / 1e6:.1f} MB: {statuses}, after {min(times):.1f} to "
            f"{max(times):.1f} s; {meanwhile}"
        )


def peak_megabytes(server: Server, until: Callable[[], bool]) -> float:
    peak = 0.0
    while not until():
        peak = max(peak, process_status(server)[1])
        time.sleep(0.1)
    return peak


def memory() -> None:
    with serving() as wire, ThreadPoolExecutor(CLASS) as students:
        server = wire.server
        path, body = bulkiest_work(server.client.get("/catalog").json()["limits"], "")[0]
        print(f"Idle: {process_status(server)[1]:.0f} MB")

        def ask() -> int:
            with server.client.stream("POST", path, json=body) as answer:
                sum(map(len, answer.iter_raw()))
            return answer.status_code

        sent = [students.submit(ask) for _ in range(CLASS)]
        peak = peak_megabytes(server, lambda: all(each.done() for each in sent))
        statuses, after = dict(Counter(each.result() for each in sent)), process_status(server)[1]
        print(
            f"{CLASS} of the largest answers: {statuses}, a peak of {peak:.0f} MB, and {after:.0f} MB after"
        )

        with ExitStack() as clients:
            for _ in range(100):
                clients.enter_context(posting(server.port, path, json.dumps(body).encode()))
                peak = max(peak, peak_megabytes(server, for_seconds(0.25)))
            print(f"100 that aren't read: a peak of {peak:.0f} MB")
        seconds_until_idle(server)
        print(f"After those: {process_status(server)[1]:.0f} MB")


PARTS = {"time": time_limit, "abandoned": abandoned, "uploads": uploads, "memory": memory}

if __name__ == "__main__":
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
