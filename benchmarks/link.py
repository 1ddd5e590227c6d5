"""A room's Wi-Fi: a proxy on loopback whose connections share one link, in both directions, and a delay.

A new connection costs a round trip. No packet is lost, and there is no slow start.
"""

import asyncio
import multiprocessing
import socket
import time
from collections import deque
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from uvicorn.loops.auto import auto_loop_factory

PIECE = 16_384  # Bytes that a connection may send before the others have their turn.
PROCESSES = multiprocessing.get_context("spawn")


@dataclass
class Link:
    bytes_per_second: float
    round_trip: float
    free_at: float = 0.0


class End(asyncio.Protocol):
    """Passes what it receives over the link to the other end."""

    transport: Any
    other: "End"

    def __init__(self, link: Link, opens_at: float = 0.0) -> None:
        self.link, self.ready_at = link, opens_at
        self.waiting, self.under_way = deque[bytes](), deque[bytes]()
        self.has_turn_coming = False

    def connection_made(self, transport: Any) -> None:
        self.transport = transport

    def data_received(self, data: bytes) -> None:
        self.waiting.extend(data[at : at + PIECE] for at in range(0, len(data) or 1, PIECE))
        if not self.has_turn_coming:
            self.ready_at = max(self.ready_at, time.monotonic())
            self.send()

    def connection_lost(self, _error: Exception | None) -> None:
        self.data_received(b"")

    def send(self) -> None:
        link, piece, later = self.link, self.waiting[0], asyncio.get_running_loop().call_later
        now = time.monotonic()
        self.has_turn_coming = True
        if self.ready_at > now + 0.002:
            later(self.ready_at - now, self.send)
            return
        link.free_at = self.ready_at = max(link.free_at, self.ready_at) + len(piece) / link.bytes_per_second
        self.under_way.append(self.waiting.popleft())
        later(max(0, self.ready_at + link.round_trip / 2 - now), self.deliver)
        self.has_turn_coming = bool(self.waiting)
        if self.waiting:
            later(max(0, self.ready_at - now), self.send)

    def deliver(self) -> None:
        if not (piece := self.under_way.popleft()):
            self.other.transport.close()
        elif not self.other.transport.is_closing():
            self.other.transport.write(piece)


async def _relay(listener: socket.socket, port: int, link: Link) -> None:
    loop = asyncio.get_running_loop()
    listener.setblocking(False)
    while True:
        accepted, _ = await loop.sock_accept(listener)
        accepted.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        client, server = End(link, time.monotonic() + link.round_trip), End(link)
        client.other, server.other = server, client
        await loop.create_connection(lambda end=server: end, "127.0.0.1", port)
        await loop.connect_accepted_socket(lambda end=client: end, accepted)


def _run(listener: socket.socket, port: int, link: Link, ready: Any) -> None:
    ready.set()
    run(_relay(listener, port, link))


def run(work: Any) -> Any:
    """On the server's cheap kind of event loop, and in a thread, since Playwright has a loop too."""

    def complete() -> Any:
        with asyncio.Runner(loop_factory=auto_loop_factory()) as runner:
            return runner.run(work)

    with ThreadPoolExecutor(1) as thread:
        return thread.submit(complete).result()


@contextmanager
def room_link(port: int, milliseconds: float, megabits: float = 50) -> Iterator[int]:
    """Gives the port through which the server's `port` is that round trip away."""
    with socket.create_server(("127.0.0.1", 0), backlog=1024) as listener:
        ready = PROCESSES.Event()
        link = Link(megabits * 1e6 / 8, milliseconds / 1000)
        proxy = PROCESSES.Process(target=_run, args=(listener, port, link, ready), daemon=True)
        proxy.start()
        try:
            ready.wait(60)
            yield listener.getsockname()[1]
        finally:
            proxy.kill()
            proxy.join()
