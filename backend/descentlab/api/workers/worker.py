"""The server's handle on one worker."""

import asyncio
import math
import multiprocessing
import os
import pickle
import socket
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from mmap import mmap
from typing import Self

import psutil

from descentlab.api.memory import PIECE_BYTES, Buffer
from descentlab.api.workers import inside
from descentlab.api.workers.protocol import LENGTH_BYTES, Control, Reply, Task, framed

# Only on Linux is a fork safe once NumPy is loaded. It gives a worker in milliseconds, not in two seconds.
_FORKS = sys.platform == "linux"
_processes = multiprocessing.get_context("forkserver") if _FORKS else multiprocessing.get_context("spawn")
_processes.set_forkserver_preload(["descentlab.api.workers.preload"])
_GRACE_SECONDS = 0.1 if _FORKS else 0.8  # To drop a task unforced, which saves starting another worker.
_LONGEST_OVERRUN_SECONDS = 1.0
_starting = ThreadPoolExecutor(1, "starting")  # Starting blocks, and `multiprocessing` isn't thread-safe.


def _start_process(connection: socket.socket, control: Control) -> psutil.Process:
    # Python 3.11's fork server would look for the package in the current folder, and not where we found it.
    os.environ.update(PYTHONPATH=os.pathsep.join(sys.path), PYTHONSAFEPATH="1")
    with connection:
        process = _processes.Process(target=inside.work, args=(connection, control), name="worker")
        process.start()
    return psutil.Process(process.pid)


class Worker:
    def __init__(
        self,
        process: psutil.Process,
        control: Control,
        reader: asyncio.StreamReader,
        writer: asyncio.StreamWriter,
    ) -> None:
        self.control = control
        self.busy_since = self.idle_since = time.monotonic()
        self.last_turn = -math.inf  # As long work.
        self.end_by = math.inf  # For one that has been told to drop its task.
        self.held_bytes = self.held_before = 0  # As last measured, and when its task began.
        self._process, self._reader, self._writer = process, reader, writer
        self._bytes_at_start = 0

    @classmethod
    async def started(cls) -> Self:
        ours, theirs = socket.socketpair()
        if sys.platform == "win32":  # A pair is TCP there, which would hold back the end of an answer.
            theirs.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        reader, writer = await asyncio.open_connection(sock=ours, limit=PIECE_BYTES)
        control = _processes.RawValue(Control)
        process = await asyncio.wrap_future(_starting.submit(_start_process, theirs, control))
        worker = cls(process, control, reader, writer)
        await worker._reply()
        worker.measure_memory()
        worker._bytes_at_start, worker.held_bytes = worker.held_bytes, 0
        return worker

    def begin_task(self, threads: int) -> None:
        self.busy_since, self.end_by, self.held_before = time.monotonic(), math.inf, self.held_bytes
        self.control.threads, self.control.done, self.last_turn = threads, 0.0, -math.inf
        self.control.time_is_up = self.control.abandoned = False

    def allow(self, threads: int) -> None:
        self.control.threads = threads
        if threads:
            self.last_turn = time.monotonic()

    def is_overrunning(self) -> bool:
        """Told to pause, it is still in a piece of work. One that never pauses soon stops counting."""
        since = time.monotonic() - max(self.last_turn, self.busy_since)
        return not (self.control.threads or self.control.is_paused) and since < _LONGEST_OVERRUN_SECONDS

    def drop_task(self) -> None:
        self.control.abandoned, self.end_by = True, time.monotonic() + _GRACE_SECONDS

    async def _reply(self) -> Reply:
        length = int.from_bytes(await self._reader.readexactly(LENGTH_BYTES))
        return pickle.loads(await self._reader.readexactly(length))

    async def ask(self, task: Task, body: bytes) -> Reply:
        """The answer's bytes are then to be read or skipped."""
        self._writer.writelines([framed(task), body])
        return await self._reply()

    async def read(self, size: int) -> Buffer:
        if size <= PIECE_BYTES:
            return await self._reader.readexactly(size)
        answer = mmap(-1, size)
        for left in range(size, 0, -PIECE_BYTES):
            answer.write(await self._reader.readexactly(min(left, PIECE_BYTES)))
        return answer

    async def skip(self, size: int) -> None:
        for left in range(size, 0, -PIECE_BYTES):
            await self._reader.readexactly(min(left, PIECE_BYTES))

    @property
    def has_ended(self) -> bool:
        return self._reader.at_eof() or self._writer.is_closing()

    def cpu_seconds(self) -> float:
        """Spent on its task."""
        with suppress(psutil.Error):
            times = self._process.cpu_times()
            return times.user + times.system - self.control.cpu_seconds_before
        return 0.0

    def measure_memory(self) -> None:
        """Beyond what it began with. A mapped dataset is the disk's, where the system tells it apart."""
        with suppress(psutil.Error):
            memory = self._process.memory_info()
            # On Windows, `vms` is the private memory that the process has committed.
            own = memory.vms if sys.platform == "win32" else memory.rss - getattr(memory, "shared", 0)
            self.held_bytes = max(0, own - self._bytes_at_start)

    def end(self) -> None:
        with suppress(psutil.Error):
            self._process.kill()
        self._writer.transport.abort()
