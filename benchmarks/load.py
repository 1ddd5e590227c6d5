"""A class at work on a server that this script starts on loopback, and stops again. Linux only.

    python -m benchmarks.load                 200 students: alone, and beside 8 heavy clients of three kinds
    python -m benchmarks.load --soak 600      the same, with ten minutes beside the heavy clients

The exit code is 1 if a target is missed. The clients share the machine's cores with the server, so they
speak HTTP over bare streams: a client library would cost more than the requests that it measures.
"""

import argparse
import asyncio
import json
import os
import random
import tempfile
import time
from collections import Counter
from contextlib import closing
from dataclasses import dataclass, field
from itertools import cycle, islice
from pathlib import Path

import numpy as np

from benchmarks.classroom_requests import (
    Request,
    bulkiest_work,
    largest_body,
    longest_work,
    student_request,
    upload_table,
)
from tests.servers import Server

POLL_SECONDS = 0.03


def encoded(request: Request, accept: str = "application/json") -> bytes:
    path, body = request[0], json.dumps(request[1])
    head = (
        f"POST /api/v1{path} HTTP/1.1\r\nHost: localhost\r\nAccept: {accept}\r\nContent-Length: {len(body)}"
    )
    return f"{head}\r\n\r\n{body}".encode()


async def read_answer(reader: asyncio.StreamReader) -> tuple[int, dict[str, str]]:
    status_line, *lines = (await reader.readuntil(b"\r\n\r\n")).decode().strip().lower().split("\r\n")
    headers = dict(line.split(": ", 1) for line in lines)
    left = int(headers["content-length"])
    while left:  # In pieces, so that a huge answer doesn't hold up the students' clocks.
        left -= len(await reader.readexactly(min(left, 1 << 16)))
    return int(status_line.split()[1]), headers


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


def process_status(server: Server) -> tuple[float, float]:
    """Processor seconds so far, and resident megabytes."""
    fields = Path(f"/proc/{server.process.pid}/stat").read_text().rpartition(")")[2].split()
    seconds = (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")
    return seconds, int(fields[21]) * os.sysconf("SC_PAGE_SIZE") / 2**20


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
    print(f"  the server used {cores:.2f} cores; the machine's load is {os.getloadavg()[0]:.1f}")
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
        longest = 4 * arguments.seconds + arguments.soak + 5 * arguments.time_limit + 120
        met = asyncio.run(asyncio.wait_for(measure(server.wait_until_ready(), arguments), longest))
    print("Every target is met." if met else "A target is missed.")
    return 0 if met else 1


if __name__ == "__main__":
    raise SystemExit(main())
