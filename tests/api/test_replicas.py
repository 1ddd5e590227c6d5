"""The replica profile's own nginx configuration, with the real proxy and two real servers."""

import os
import re
import shutil
import socket
import socketserver
import struct
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager, suppress
from types import SimpleNamespace

import httpx
import pytest
import yaml

from tests.api.asking import (
    ENDLESS,
    SMALL,
    SMALL_END,
    STREAM,
    events,
    eventually,
    fault,
    line_table,
    slope_of,
    upload,
)
from tests.servers import ROOT, Server

pytestmark = pytest.mark.slow

NGINX = shutil.which(
    os.environ.get("DESCENTLAB_NGINX", "nginx"), path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin"
)
SERVICES = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def nginx_configuration(folder, changes):
    """The file that Compose mounts, with only its addresses changed."""
    site = (ROOT / SERVICES["proxy"]["volumes"][0].partition(":")[0]).read_text()
    for shipped, here in changes.items():
        assert site.count(shipped) == 1
        site = site.replace(shipped, here)
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    folders = "".join(f"{kind}_temp_path {folder / kind};\n" for kind in kinds)
    # Only root heeds `user`, and some builds default to a group that Debian lacks.
    main = f"user root; daemon off; master_process off; pid {folder}/pid;"
    return f"{main} events {{}}\nhttp {{\n{folders}{site}}}\n"


def answers(client):
    with suppress(httpx.TransportError):
        return client.get("/health").status_code == 200


def nginx_version():
    if not NGINX:
        pytest.skip("nginx isn't installed")
    printed = subprocess.run([NGINX, "-v"], capture_output=True, text=True).stderr
    return tuple(map(int, re.search(r"(\d+)\.(\d+)\.(\d+)", printed).groups()))


@contextmanager
def proxy(folder, changes):
    """Gives its address, and a client."""
    address = f"127.0.0.1:{free_port()}"
    configuration = nginx_configuration(folder, changes | {"listen 8080;": f"listen {address};"})
    (folder / "nginx.conf").write_text(configuration)
    with (
        subprocess.Popen([NGINX, "-e", "stderr", "-c", folder / "nginx.conf"]) as process,
        httpx.Client(base_url=f"http://{address}/api/v1", timeout=120, trust_env=False) as client,
    ):
        try:
            eventually(lambda: answers(client))
            yield f"http://{address}", client
        finally:
            process.terminate()


class Names(socketserver.BaseRequestHandler):
    """Stands in for Docker's DNS, and answers every question with its server's `answer`."""

    def handle(self):
        query, sender = self.request
        header = query[:2] + struct.pack(">5H", 0x8180, 1, 1, 0, 0)
        record = struct.pack(">3HIH", 0xC00C, 1, 1, 600, 4) + socket.inet_aton(self.server.answer)
        sender.sendto(header + query[12:] + record, self.client_address)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """With fixed addresses, which any nginx takes."""
    nginx_version()
    folder = tmp_path_factory.mktemp("proxy")
    with ExitStack() as stack:
        replicas = [
            stack.enter_context(closing(Server(tmp_path_factory.mktemp("replica"), data_dir=folder / "data")))
            for _ in range(2)
        ]
        changes = {"resolver 127.0.0.11": "#"}
        for name, replica in zip(SERVICES["proxy"]["depends_on"], replicas, strict=True):
            changes[f"server {name}:8000 resolve"] = f"server 127.0.0.1:{replica.wait_until_ready().port}"
        url, client = stack.enter_context(proxy(folder, changes))
        yield SimpleNamespace(url=url, client=client, replicas=replicas)


def test_a_replica_is_found_again_at_a_new_address(tmp_path, server):
    if nginx_version() < (1, 27, 3):
        pytest.skip("nginx looks names up again only from 1.27.3")
    with socketserver.UDPServer(("127.0.0.1", 0), Names) as names:
        names.answer = "127.0.0.1"
        threading.Thread(target=names.serve_forever, daemon=True).start()
        changes = {f"{name}:8000": f"{name}:{server.port}" for name in SERVICES["proxy"]["depends_on"]}
        changes["127.0.0.11"] = f"127.0.0.1:{names.server_address[1]}"
        with proxy(tmp_path, changes) as (_, client):
            names.answer = "127.0.0.2"  # The server doesn't listen there.
            eventually(lambda: not answers(client))
            names.answer = "127.0.0.1"
            eventually(lambda: answers(client))
        names.shutdown()


def test_an_upload_through_one_replica_runs_through_the_other(cluster):
    dataset = upload(cluster.client, line_table(2)).json()["id"]
    eventually(lambda: sum("POST /api/v1/datasets" in replica.log for replica in cluster.replicas) == 1)
    for _ in range(4):
        assert slope_of(cluster.client, dataset) == pytest.approx(2)
    eventually(lambda: all("POST /api/v1/runs 200" in replica.log for replica in cluster.replicas))


@pytest.mark.parametrize("name", ["server", "replica1", "replica2"])
def test_no_env_file_can_move_a_container_off_its_port_or_its_volumes(name):
    fixed, (datasets, kernels) = SERVICES[name]["environment"], SERVICES[name]["volumes"]
    assert datasets == f"datasets:{fixed['DESCENTLAB_DATA_DIR']}"
    assert kernels.partition(":")[2] == fixed["DESCENTLAB_CACHE_DIR"]
    # A new volume takes over the image's kernels, and their owner, only at the image's own path.
    assert (
        f"DESCENTLAB_CACHE_DIR={fixed['DESCENTLAB_CACHE_DIR']}\n" in (ROOT / "backend/Dockerfile").read_text()
    )
    assert fixed["DESCENTLAB_PORT"] == SERVICES["server"]["ports"][0].rpartition(":")[2]
    assert fixed["DESCENTLAB_HOST"] == "0.0.0.0"


def test_a_large_upload_passes(cluster):
    content = b"x,y\n" + b"1234567.125,7654321.25\n" * 1_000_000
    assert upload(cluster.client, content).json()["rows"] == 1_000_000


def test_the_proxy_keeps_the_pages_origin_apart_from_others(cluster):
    for origin, status in ((cluster.url, 200), ("http://other.example", 403)):
        assert cluster.client.post("/runs", json=SMALL, headers={"Origin": origin}).status_code == status


def test_progress_arrives_while_the_work_runs(cluster):
    with cluster.client.stream("POST", "/runs", json=ENDLESS, headers=STREAM) as answer:
        first = next(answer.iter_raw())
    assert first.startswith(b"event: progress")
    assert len(first) < 1_000  # A proxy that buffers would send thousands of bytes together.
    assert list(events(cluster.client.post("/runs", json=SMALL, headers=STREAM)))[-1][0] == "result"


def test_killing_a_replica_under_load_loses_no_request_that_is_still_unanswered(cluster):
    def ask(number):
        if number == 40:
            cluster.replicas[0].kill()
        with suppress(httpx.RemoteProtocolError):
            return cluster.client.post("/runs", json=SMALL).json()["final"]["params"]

    with ThreadPoolExecutor(8) as pool:
        ends = [end for end in pool.map(ask, range(120)) if end is not None]
    # The one answer whose head has left the replica can't be asked for again.
    assert ends in ([pytest.approx(SMALL_END)] * 120, [pytest.approx(SMALL_END)] * 119)

    cluster.replicas[1].kill()
    answer = cluster.client.post("/runs", json=SMALL)
    assert fault(answer, 503)["type"] == "server.busy"
    assert answer.headers["retry-after"]
