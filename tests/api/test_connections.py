"""A room's connections, on the systems that lecturers' laptops run."""

import socket
import struct
import sys
from contextlib import ExitStack, closing
from http.client import HTTPConnection

from descentlab.api.serving import allow_many_connections
from tests.servers import COMMAND

# What macOS gives a program that is started from a terminal.
FEW_FILES = [] if sys.platform == "win32" else ["sh", "-c", 'ulimit -Sn 256 && exec "$@"', "sh"]


def test_a_hundred_pages_hold_six_connections_each(start_server):
    server = start_server(command=[*FEW_FILES, *COMMAND], log_requests=False)
    allow_many_connections()  # The test holds the other ends.
    with ExitStack() as held:
        for _ in range(600):
            connection = held.enter_context(closing(HTTPConnection("127.0.0.1", server.port, timeout=30)))
            connection.request("GET", "/api/v1/health")
            answer = connection.getresponse()
            assert (answer.status, bool(answer.read())) == (200, True)
        assert server.client.get(server.url).status_code == 200


def test_connections_that_reset_before_they_are_accepted_stop_nothing(start_server):
    server = start_server(wait=False)  # The port is open, and the server is still importing.
    abort = struct.pack("HH" if sys.platform == "win32" else "ii", 1, 0)
    for _ in range(20):
        with socket.create_connection(("127.0.0.1", server.port)) as connection:
            connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, abort)
    assert server.client.get(server.url).status_code == 200
