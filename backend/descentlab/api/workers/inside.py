"""A worker's life: read a task, do it, write the reply."""

import math
import multiprocessing
import os
import pickle
import signal
import socket
import threading
import time
from contextlib import suppress
from importlib import import_module
from io import BytesIO

from descentlab.api.errors import EXPECTED, client_left, describe
from descentlab.api.log import crash_report
from descentlab.api.settings import settings
from descentlab.api.workers.protocol import LENGTH_BYTES, Control, Reply, Task, framed
from descentlab.messages import speaking
from descentlab.operations.context import Context
from descentlab.runtime.watch import Watch
from descentlab.schema.modelling import to_json
from descentlab.tables.storing.store import DatasetStore

_GLANCE_SECONDS = 0.002


def _end_with_server() -> None:
    server = multiprocessing.parent_process()
    assert server
    server.join()
    os._exit(0)


def _watch_under(control: Control, seconds: float) -> Watch:
    def obey(done: float) -> None:
        control.done = done
        while not (control.threads or control.abandoned):
            control.is_paused = True
            time.sleep(_GLANCE_SECONDS)
        control.is_paused = False
        if control.abandoned:
            raise client_left()
        watch.threads = max(1, control.threads)
        if control.time_is_up and watch.deadline < math.inf:  # Infinite while it finishes its answer.
            watch.deadline = min(watch.deadline, time.monotonic())

    watch = Watch(seconds, obey)
    watch.threads = max(1, control.threads)
    return watch


def _reply_to(task: Task, body: BytesIO, control: Control, store: DatasetStore) -> tuple[Reply, bytes]:
    watch = _watch_under(control, task.seconds)
    with speaking(task.language):
        try:
            watch.proceed()  # One that begins as long work waits for its turn.
            answer = to_json(task.work(body, Context(store, watch)))
        except Exception as error:
            report = None if isinstance(error, EXPECTED) else crash_report(error)
            return Reply(failure=describe(error), crash_report=report), b""
        finally:
            watch.listener = None  # Breaks the cycle, so that memory is freed at once.
    return Reply(len(answer)), answer


def _send(connection: socket.socket, control: Control, reply: Reply, answer: bytes = b"") -> None:
    control.cpu_seconds_before = time.process_time()
    head = 1 << 16  # A small answer goes in one piece, which wakes the server once.
    connection.sendall(framed(reply) + answer[:head])
    if len(answer) > head:
        connection.sendall(memoryview(answer)[head:])


def work(connection: socket.socket, control: Control) -> None:
    for number in (signal.SIGINT, signal.SIGTERM):  # The server ends its workers once they have answered.
        signal.signal(number, signal.SIG_IGN)
    threading.Thread(target=_end_with_server, daemon=True).start()
    import_module("descentlab.api.workers.preload")
    store = DatasetStore(settings().data_dir)
    with suppress(ConnectionError), connection.makefile("rb") as incoming:
        _send(connection, control, Reply())  # Ready.
        while length := int.from_bytes(incoming.read(LENGTH_BYTES)):
            task = pickle.loads(incoming.read(length))
            _send(connection, control, *_reply_to(task, BytesIO(incoming.read(task.size)), control, store))
