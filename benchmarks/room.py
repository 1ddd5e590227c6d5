"""What students wait for, over one link of 50 Mbit/s. `python -m benchmarks.load room` runs it.

Chromium opens the page and drags. What it sends is replayed, for the server's time and the crowd.
"""

import asyncio
import json
import statistics
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from typing import NamedTuple

from playwright.sync_api import Browser, sync_playwright

from benchmarks.clients import on_the_wire, process_status, read_answer
from benchmarks.link import room_link, run
from benchmarks.page import FIFTY_VARIABLES, FOUR_FITS, FOUR_RUNS, blank_tab, new_tab
from tests.browser.playground import Exchange, Traffic, launch_chromium
from tests.servers import Server

ROUND_TRIP = 30  # Milliseconds.
DRAG_TARGETS = {0: 55, ROUND_TRIP: 50, 100: 40}
DRAG_SECONDS = 3.0
RECORDED_MOVES = 180  # As long a drag, however slow the machine is.
LOADS, REPLAYED_LOADS = 5, 40
CROWD, CROWD_SECONDS = 60, 12.0
FRAME_SECONDS = 1 / 60


class Figure(NamedTuple):
    name: str
    value: float
    most: float | None = None
    least: float | None = None

    @property
    def met(self) -> bool:
        return (self.least or 0) <= self.value <= (self.most or self.value)


def is_preview(exchange: Exchange) -> bool:
    """The few without axes only have the rates chosen."""
    return exchange.path.endswith("/previews") and "axes" in json.loads(exchange.body)


def replayed(exchange: Exchange, student: int = 0) -> bytes:
    """Each student drags along a line of their own, so that no two ask the same."""
    body = exchange.body
    if student:
        asked = json.loads(body)
        start = {name: value + student / 1000 for name, value in asked["start"].items()}
        body = json.dumps(asked | {"start": start}, separators=(",", ":"))
    return on_the_wire(exchange.method, exchange.path, exchange.headers or {}, body)


def kilobytes(exchanges: list[Exchange]) -> tuple[float, float]:
    """Received and sent, headers included."""
    return sum(each.received for each in exchanges) / 1000, sum(
        len(replayed(each)) for each in exchanges
    ) / 1000


def record(browser: Browser, url: str) -> tuple[list[Exchange], list[Exchange], list[Exchange]]:
    """A cold load, a reload, and a drag with its release."""
    with blank_tab(browser) as tab:
        traffic = Traffic(tab.page)
        tab.open(url)
        cold = traffic.take()
        tab.reload()
        warm = traffic.take()
        tab.drag_start(0, RECORDED_MOVES)
        return cold, warm, traffic.take()


def first_pictures(browser: Browser, url: str) -> Iterator[Figure]:
    cold, warm = [], []
    for _ in range(LOADS):
        with new_tab(browser, url) as tab:
            cold.append(tab.first_picture())
            tab.reload()
            warm.append(tab.first_picture())
    yield Figure("The first picture, cold: ms", statistics.median(cold), most=1000)
    yield Figure("The first picture, warm: ms", statistics.median(warm), most=500)


async def milliseconds_per_load(server: Server, load: list[Exchange]) -> float:
    """Of the server's processors. A browser opens up to six connections, and these take turns."""
    requests, used = [replayed(each) for each in load], process_status(server)[0]
    for _ in range(REPLAYED_LOADS):
        streams = [await asyncio.open_connection("127.0.0.1", server.port) for _ in range(6)]
        for index, request in enumerate(requests):
            reader, writer = streams[index % len(streams)]
            writer.write(request)
            assert (await read_answer(reader))[0] == 200
        for _, writer in streams:
            writer.close()
    return 1000 * (process_status(server)[0] - used) / REPLAYED_LOADS


async def dragging_student(
    port: int, script: list[tuple[bool, bytes]], at: int, until: float, statuses: Counter[int]
) -> int:
    """Results drawn. One preview is in flight, as the page has it in a crowd, and the rest go alongside."""
    (reader, writer), (side_reader, side_writer) = [
        await asyncio.open_connection("127.0.0.1", port) for _ in range(2)
    ]

    async def aside(request: bytes, earlier: asyncio.Task[None] | None) -> None:
        if earlier:
            await earlier
        side_writer.write(request)
        statuses[(await read_answer(side_reader))[0]] += 1

    results, alongside = 0, None
    with closing(writer), closing(side_writer):
        while (began := time.monotonic()) < until:
            at += 1
            previews, request = script[at % len(script)]
            if not previews:
                alongside = asyncio.create_task(aside(request, alongside))
                continue
            writer.write(request)
            status, _ = await read_answer(reader)
            statuses[status] += 1
            results += status == 200 and time.monotonic() < until
            if (early := began + FRAME_SECONDS - time.monotonic()) > 0:
                await asyncio.sleep(early)
        if alongside:
            await alongside
    return results


async def crowd(server: Server, port: int, drag: list[Exchange]) -> list[Figure]:
    scripts = [[(is_preview(each), replayed(each, 1 + number)) for each in drag] for number in range(CROWD)]
    statuses, used, until = Counter[int](), process_status(server)[0], time.monotonic() + CROWD_SECONDS
    results = await asyncio.gather(
        *(
            dragging_student(port, script, number * len(drag) // CROWD, until, statuses)
            for number, script in enumerate(scripts)
        )
    )
    seconds, megabytes = process_status(server)
    return [
        Figure(
            f"{CROWD} students dragging: results a second, each",
            statistics.mean(results) / CROWD_SECONDS,
            least=12,
        ),
        Figure("… the slowest student's", min(results) / CROWD_SECONDS),
        Figure("… requests refused", statuses.total() - statuses[200]),
        Figure("… the server's processor time for a result: ms", 1000 * (seconds - used) / sum(results)),
        Figure("… its memory: MB", megabytes),
    ]


def dragged(browser: Browser, url: str, request: dict[str, object] | None = None) -> float:
    with new_tab(browser, url, request) as tab:
        tab.drag_start(1)  # A browser's compiler warms up.
        return tab.drag_start(DRAG_SECONDS)


def figures(server: Server, browser: Browser) -> Iterator[Figure]:
    with room_link(server.port, ROUND_TRIP) as port:
        url = f"http://127.0.0.1:{port}"
        cold, warm, drag = record(browser, url)
        yield Figure("A cold load: requests", len(cold))
        yield Figure("… KB received", kilobytes(cold)[0], most=1800)
        yield Figure("… the server's processor time: ms", run(milliseconds_per_load(server, cold)), most=30)
        yield Figure("A warm reload: requests", len(warm), most=10)
        yield Figure("… KB received", kilobytes(warm)[0], most=60)
        yield Figure("… KB sent", kilobytes(warm)[1])
        yield from first_pictures(browser, url)
        received, sent = (size / sum(map(is_preview, drag)) for size in kilobytes(drag))
        yield Figure("A result of a drag, with its share of all else: KB received", received, most=5)
        yield Figure("… KB sent", sent)
        for milliseconds, least in DRAG_TARGETS.items():
            with room_link(server.port, milliseconds) as other:
                rate = dragged(browser, f"http://127.0.0.1:{other}")
            yield Figure(f"One student dragging at {milliseconds} ms: results a second", rate, least=least)
        yield from run(crowd(server, port, drag))
        yield Figure("A drag on a table: results a second", dragged(browser, url, FOUR_FITS))
        yield Figure("A drag with 50 variables", dragged(browser, url, FIFTY_VARIABLES), least=30)
        with new_tab(browser, url, FOUR_RUNS) as tab:
            yield Figure(
                "Playback in 3D without a GPU: frames a second", tab.scrub_in_3d(DRAG_SECONDS), least=20
            )


def measure_room(server: Server) -> bool:
    print(f"| Over 50 Mbit/s, at {ROUND_TRIP} ms | Measured | Target |\n| --- | --: | --: |")
    met = True
    with sync_playwright() as playwright, launch_chromium(playwright) as browser:
        for figure in figures(server, browser):
            target = f"{figure.most or figure.least or ''}{'' if figure.met else ', missed'}"
            print(f"| {figure.name} | {round(figure.value, 1):,g} | {target} |", flush=True)
            met &= figure.met
    return met
