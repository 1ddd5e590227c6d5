"""Clients that speak HTTP over bare streams, and what they cost the server.

They share the cores with it, and a client library would cost more than the requests that it measures.
"""

import asyncio
from contextlib import suppress

import psutil

from tests.servers import Server


def on_the_wire(method: str, path: str, headers: dict[str, str], body: str) -> bytes:
    content = body.encode()
    sized = headers | ({"Content-Length": str(len(content))} if content else {})
    lines = [f"{method} {path} HTTP/1.1", *(f"{name}: {value}" for name, value in sized.items())]
    return "\r\n".join([*lines, "", ""]).encode() + content


async def read_answer(reader: asyncio.StreamReader) -> tuple[int, dict[str, str]]:
    status_line, *lines = (await reader.readuntil(b"\r\n\r\n")).decode().strip().lower().split("\r\n")
    headers = dict(line.split(": ", 1) for line in lines)
    if "transfer-encoding" in headers:
        while size := int(await reader.readline(), 16):
            await reader.readexactly(size + 2)
        await reader.readline()
    left = int(headers.get("content-length", 0))
    while left:  # In pieces, so that a huge answer doesn't hold up the students' clocks.
        left -= len(await reader.readexactly(min(left, 1 << 16)))
    return int(status_line.split()[1]), headers


def process_status(server: Server) -> tuple[float, float]:
    """Processor seconds so far, and resident megabytes, of the server with all its workers."""
    root, seconds, size = psutil.Process(server.process.pid), 0.0, 0
    for process in (root, *root.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):  # Its time has then gone to its parent's children.
            seconds += sum(process.cpu_times()[:4])
            memory = process.memory_full_info()  # Forked workers share pages, which PSS counts once.
            size += getattr(memory, "pss", memory.rss)
    return seconds, size / 2**20
