"""Requests and helpers that the server's tests share."""

import json
import socket
import time
from contextlib import contextmanager

BOWL = {"kind": "function", "formula": "x^2 + 10y^2"}
SMALL = {"problem": BOWL, "start": [3, 1], "method": {"learning_rate": 0.01}, "stop": {"max_steps": 1}}
SMALL_END = [3 - 0.01 * 6, 1 - 0.01 * 20]

# Minutes of work, so it ends only when the server ends it.
ENDLESS = {
    "problem": {"kind": "function", "formula": "+".join(f"sin({k}x)cos(y/{k})" for k in range(1, 60))},
    "start": [1, 2],
    "method": {"optimizer": {"name": "adam"}, "learning_rate": 0.01, "noise": 0.1},
    "stop": {"max_steps": 100_000_000},
    "max_points": 20,
}
STREAM = {"Accept": "text/event-stream"}


def line_table(slope, rows=20):
    """A CSV file of y = 1 + slope·x."""
    return b"x,y\n" + b"".join(b"%d,%d\n" % (x, 1 + slope * x) for x in range(rows))


def upload(client, content, **fields):
    return client.post("/datasets", files={"file": ("table.csv", content)}, data=fields)


def fit(client, dataset):
    problem = {"kind": "regression", "dataset": dataset, "target": "y", "features": ["x"]}
    return client.post("/runs", json={"problem": problem})


def slope_of(client, dataset):
    return fit(client, dataset).json()["fit"]["coefficients"]["x"]


def fault(answer, status=422):
    """The first entry of an error answer, once its shape is checked."""
    assert answer.status_code == status, answer.text
    assert answer.headers["content-type"] == "application/json"
    assert len(answer.content) < 4_000
    detail = answer.json()["detail"]
    assert all({"loc", "msg", "type"} <= set(entry) <= {"loc", "msg", "type", "ctx"} for entry in detail)
    return detail[0]


def events(answer):
    """The (name, data) pairs of an event stream, as they arrive."""
    name = None
    for line in answer.iter_lines():
        field, _, value = line.partition(": ")
        if field == "event":
            name = value
        elif field == "data":
            yield name, json.loads(value)


@contextmanager
def posting(port, path, body, length=None, content_type="application/json", accept="*/*"):
    """A connection on which `body` has been sent, perhaps short of `length`, and nothing read."""
    head = (
        f"POST /api/v1{path} HTTP/1.1\r\nHost: 127.0.0.1\r\nAccept: {accept}\r\n"
        f"Content-Type: {content_type}\r\nContent-Length: {length or len(body)}\r\n\r\n"
    )
    with socket.create_connection(("127.0.0.1", port), timeout=60) as connection:
        connection.sendall(head.encode() + body)
        yield connection


def eventually(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "The condition never came true."
        time.sleep(0.02)
    return result
