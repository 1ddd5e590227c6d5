"""What the comparisons share: a server to time through, a stopwatch, and seeded tables."""

import http.client
import io
import math
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import orjson
import polars as pl
import psutil

from tests.servers import Server

_BOUNDARY = "benchmark-boundary"


class Row(NamedTuple):
    work: str
    ours: float  # seconds
    peer_name: str = ""
    peer: float = math.nan
    floor: float = 1.0


def median_seconds(work: Callable[[], Any], budget: float = 1.5, fewest: int = 3) -> float:
    """After one call that isn't counted, which is when a peer compiles."""
    work()
    times: list[float] = []
    while len(times) < fewest or (sum(times) < budget and len(times) < 500):
        times.append(seconds(work))
    return statistics.median(times)


def seconds(work: Callable[[], Any]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def fastest(peers: dict[str, Callable[[], Any]], budget: float = 1.5) -> tuple[str, float]:
    times = {name: median_seconds(work, budget) for name, work in peers.items()}
    return min(times.items(), key=lambda pair: pair[1])


def agree(ours: Any, theirs: Any, tolerance: float = 1e-8) -> None:
    """Stops the benchmark unless both sides computed the same thing."""
    np.testing.assert_allclose(ours, np.asarray(theirs), rtol=tolerance, atol=tolerance)


class Wire:
    """One kept-alive connection. httpx would cost as much as the requests that it measures."""

    def __init__(self, server: Server) -> None:
        self.server = server
        self._connection = http.client.HTTPConnection("127.0.0.1", server.port)
        self._used = time.monotonic()
        main = psutil.Process(server.process.pid)
        self._processes = [main, *main.children(recursive=True)]

    def send(self, path: str, body: Any, content_type: str = "application/json") -> bytes:
        if time.monotonic() - self._used > 30:
            self._connection.close()
        payload = body if isinstance(body, bytes) else orjson.dumps(body, option=orjson.OPT_SERIALIZE_NUMPY)
        self._connection.request("POST", f"/api/v1{path}", payload, {"Content-Type": content_type})
        answer = self._connection.getresponse()
        content, self._used = answer.read(), time.monotonic()
        if answer.status >= 300:
            raise RuntimeError(f"{path}: {answer.status} {content[:500]!r}")
        return content

    def post(self, path: str, body: Any) -> Any:
        return orjson.loads(self.send(path, body))

    def upload(self, form: bytes) -> str:
        return orjson.loads(self.send("/datasets", form, f"multipart/form-data; boundary={_BOUNDARY}"))["id"]

    def store(self, features: np.ndarray, target: np.ndarray) -> dict[str, Any]:
        """Uploads a table, and gives the regression problem on it."""
        return {
            "kind": "regression",
            "dataset": self.upload(as_form(as_csv(features, target))),
            "target": "y",
            "features": [f"x{i + 1}" for i in range(features.shape[1])],
            "scaling": "none",
        }

    def peak_megabytes(self) -> float:
        """The sum of the peaks of the processes that the server began with. Linux only."""
        statuses = [Path(f"/proc/{each.pid}/status").read_text() for each in self._processes]
        return sum(int(status.partition("VmHWM:")[2].split()[0]) for status in statuses) / 1024


@contextmanager
def serving(**settings: Any) -> Iterator[Wire]:
    with tempfile.TemporaryDirectory() as folder, closing(Server(Path(folder), **settings)) as server:
        yield Wire(server.wait_until_ready())


def linear_table(rows: int, columns: int, seed: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """Rounded, so that the file holds exactly these numbers."""
    generator = np.random.default_rng(seed)
    features = generator.normal(size=(rows, columns)).round(5)
    target = 0.5 + features @ generator.normal(size=columns) + generator.normal(size=rows)
    return features, target.round(5)


def as_csv(features: np.ndarray, target: np.ndarray) -> bytes:
    text = io.BytesIO()
    columns = {f"x{i + 1}": column for i, column in enumerate(features.T)}
    pl.DataFrame(columns | {"y": target}).write_csv(text)
    return text.getvalue()


def as_form(content: bytes, name: str = "table.csv") -> bytes:
    head = f'--{_BOUNDARY}\r\nContent-Disposition: form-data; name="file"; filename="{name}"\r\n\r\n'
    return head.encode() + content + f"\r\n--{_BOUNDARY}--\r\n".encode()
