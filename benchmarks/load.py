"""A class at work on a server that this script starts on loopback, and stops again.

    python -m benchmarks.load room                what students wait for over one Wi-Fi: loads and drags
    python -m benchmarks.load heavy               200 students: alone, and beside three kinds of heavy work
    python -m benchmarks.load heavy --soak 600    the same, with ten minutes beside the heavy clients

Without a name, both parts are run. The exit code is 1 if a target is missed.
"""

import argparse
import asyncio
import json
import random
import tempfile
import time
from collections import Counter
from contextlib import closing
from dataclasses import dataclass, field
from itertools import cycle, islice
from pathlib import Path

import numpy as np
import psutil

from benchmarks.classroom_requests import (
    Request,
    bulkiest_work,
    largest_body,
    longest_work,
    student_request,
    upload_table,
)
from benchmarks.clients import on_the_wire, process_status, read_answer
from benchmarks.room import measure_room
from tests.servers import Server

POLL_SECONDS = 0.03


def encoded(request: Request, accept: str = "application/json") -> bytes:
    headers = {"Host": "localhost", "Accept": accept}
    return on_the_wire("POST", f"/api/v1{request[0]}", headers, json.dumps(request[1]))


@dataclass
class Tally:
    seconds: list[float] = field(default_factory=list)
    statuses: Counter[int] = field(default_factory=Counter)

    def milliseconds(self, percentile: float) -> float:
        return 1000 * float(np.percentile(self.seconds, percentile))


async def student(port: int, until: float, seed: str, tally: Tally) -> None:
    """One request a second. Each is timed from when it was due, so a slow answer can't hide the next."""
    rng = random.Random(seed)
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    with closing(writer):
        due = time.monotonic() + 0.5 + rng.random()
        while due < until:
            await asyncio.sleep(due - time.monotonic())
            writer.write(encoded(student_request(rng)))
            status, _ = await read_answer(reader)
            tally.statuses[status] += 1
            tally.seconds.append(time.monotonic() - due)
            due += 1


async def heavy_client(port: int, until: float, request: bytes, tally: Tally) -> None:
    """Its last request is awaited, which the server's time limit bounds."""
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    with closing(writer):
        while (began := time.monotonic()) < until:
            writer.write(request)
            status, headers = await read_answer(reader)
            tally.statuses[status] += 1
            tally.seconds.append(time.monotonic() - began)
            if status != 200:
                await asyncio.sleep(float(headers.get("retry-after", 1)))


async def sample_memory(server: Server, until: float, samples: list[float]) -> None:
    while time.monotonic() < until:
        await asyncio.sleep(0.2)
        samples.append(process_status(server)[1])


async def lecture(
    server: Server, name: str, students: int, heavy: list[Request], seconds: float, target: float
) -> bool:
    bodies = [encoded(request) for request in heavy]
    began, used = time.monotonic(), process_status(server)[0]
    until = began + seconds
    light_tally, heavy_tally, memory = Tally(), Tally(), list[float]()
    await asyncio.gather(
        *(student(server.port, until, f"{name} {number}", light_tally) for number in range(students)),
        *(heavy_client(server.port, until, request, heavy_tally) for request in bodies),
        sample_memory(server, until, memory),
    )
    percentiles = ", ".join(f"p{each} {light_tally.milliseconds(each):.1f} ms" for each in (50, 95, 99))
    print(f"{name}\n  students: {percentiles} (target: p95 < {target} ms); {dict(light_tally.statuses)}")
    if heavy:
        print(f"  heavy clients: median {np.median(heavy_tally.seconds):.1f} s; {dict(heavy_tally.statuses)}")
    cores = (process_status(server)[0] - used) / (time.monotonic() - began)
    print(f"  the server used {cores:.2f} cores; the machine's load is {psutil.getloadavg()[0]:.1f}")
    print("  memory by fifths, MB:", *(f"{np.median(part):.0f}" for part in np.array_split(memory, 5)))
    heavy_done = not heavy or (heavy_tally.statuses[200] > 0 and set(heavy_tally.statuses) <= {200, 503})
    return light_tally.milliseconds(95) < target and set(light_tally.statuses) == {200} and heavy_done


async def leave(server: Server, request: Request, accept: str) -> bool:
    """How long the server keeps computing after its client has gone."""
    _, writer = await asyncio.open_connection("127.0.0.1", server.port)
    idle = process_status(server)[0]
    writer.write(encoded(request, accept))
    await asyncio.sleep(0.7)
    writer.close()
    left = last_busy = time.monotonic()
    used = process_status(server)[0]
    assert used > idle + 0.1, "The server wasn't working."
    while time.monotonic() < left + 0.6:
        await asyncio.sleep(POLL_SECONDS)
        before, used = used, process_status(server)[0]
        if used - before > 0.015:  # More than one tick of the clock, which an idle server can also make.
            last_busy = time.monotonic()
    within = last_busy - left + POLL_SECONDS
    print(f"Leaving {request[0]} ({accept}): idle within {1000 * within:.0f} ms (target: 200 ms)")
    return within < 0.2


async def measure(server: Server, arguments: argparse.Namespace) -> bool:
    limits, dataset = server.client.get("/catalog").json()["limits"], upload_table(server)
    longest = longest_work(limits, dataset)
    heavy, bulky = (
        list(islice(cycle(kinds), arguments.heavy)) for kinds in (longest, bulkiest_work(limits, dataset))
    )
    students, seconds = arguments.students, arguments.seconds

    met = [await lecture(server, f"{students} students", students, [], seconds, 100)]
    for request in longest[:2]:
        met += [await leave(server, request, accept) for accept in ("application/json", "text/event-stream")]
    met.append(await lecture(server, f"With {len(heavy)} heavy clients", students, heavy, seconds, 250))
    if arguments.soak:
        met.append(await lecture(server, "Soak", students, heavy, arguments.soak, 250))
    met.append(await lecture(server, f"With {len(bulky)} bulky clients", students, bulky, seconds, 250))
    bodies = [largest_body(limits)] * arguments.heavy
    met.append(
        await lecture(server, f"With {len(bodies)} senders of huge bodies", students, bodies, seconds, 250)
    )
    return all(met)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("part", nargs="?", choices=["room", "heavy"])
    parser.add_argument("--students", type=int, default=200)
    parser.add_argument("--heavy", type=int, default=8, help="clients that send the heaviest work")
    parser.add_argument("--seconds", type=float, default=30, help="of each phase")
    parser.add_argument("--soak", type=float, default=0, metavar="SECONDS")
    parser.add_argument("--time-limit", type=float, default=60, help="the server's, for one request")
    arguments = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(Server(Path(folder), "--classroom", max_seconds=arguments.time_limit)) as server,
    ):
        server.wait_until_ready()
        met = arguments.part == "heavy" or measure_room(server)
        longest = 4 * arguments.seconds + arguments.soak + 5 * arguments.time_limit + 120
        if arguments.part != "room":
            met &= asyncio.run(asyncio.wait_for(measure(server, arguments), longest))
    print("Every target is met." if met else "A target is missed.")
    return 0 if met else 1


if __name__ == "__main__":
    raise SystemExit(main())
