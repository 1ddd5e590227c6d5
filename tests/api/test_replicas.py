"""The replica profile's own nginx configuration, with the real proxy and two real servers."""

import os
import shutil
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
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

NGINX = shutil.which("nginx", path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")
SERVICES = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def nginx_configuration(folder, port, replicas):
    """The file that Compose mounts, with only its addresses changed."""
    site = (ROOT / SERVICES["proxy"]["volumes"][0].partition(":")[0]).read_text()
    changes = {"listen 8080;": f"listen 127.0.0.1:{port};"}
    for name, replica in zip(SERVICES["proxy"]["depends_on"], replicas, strict=True):
        changes[f"server {name}:8000"] = f"server 127.0.0.1:{replica.port}"
    for shipped, here in changes.items():
        assert site.count(shipped) == 1
        site = site.replace(shipped, here)
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    folders = "".join(f"{kind}_temp_path {folder / kind};\n" for kind in kinds)
    return f"daemon off; master_process off; pid {folder}/pid; events {{}}\nhttp {{\n{folders}{site}}}\n"


def answers(client):
    with suppress(httpx.TransportError):
        return client.get("/health").status_code == 200


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    if not NGINX:
        pytest.skip("nginx isn't installed")
    folder, port = tmp_path_factory.mktemp("proxy"), free_port()
    with ExitStack() as stack:
        replicas = [
            stack.enter_context(closing(Server(tmp_path_factory.mktemp("replica"), data_dir=folder / "data")))
            for _ in range(2)
        ]
        for replica in replicas:
            replica.wait_until_ready()
        (folder / "nginx.conf").write_text(nginx_configuration(folder, port, replicas))
        proxy = stack.enter_context(subprocess.Popen([NGINX, "-e", "stderr", "-c", folder / "nginx.conf"]))
        stack.callback(proxy.terminate)
        url = f"http://127.0.0.1:{port}"
        client = stack.enter_context(httpx.Client(base_url=f"{url}/api/v1", timeout=120, trust_env=False))
        eventually(lambda: answers(client))
        yield SimpleNamespace(url=url, client=client, replicas=replicas)


def test_an_upload_through_one_replica_runs_through_the_other(cluster):
    dataset = upload(cluster.client, line_table(2)).json()["id"]
    eventually(lambda: sum("POST /api/v1/datasets" in replica.log for replica in cluster.replicas) == 1)
    for _ in range(4):
        assert slope_of(cluster.client, dataset) == pytest.approx(2)
    eventually(lambda: all("POST /api/v1/runs 200" in replica.log for replica in cluster.replicas))


@pytest.mark.parametrize("name", ["server", "replica1", "replica2"])
def test_no_env_file_can_move_a_container_off_its_port_or_its_volume(name):
    fixed, (volume,) = SERVICES[name]["environment"], SERVICES[name]["volumes"]
    assert fixed["DESCENTLAB_DATA_DIR"] == volume.partition(":")[2]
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


def test_killing_a_replica_under_load_loses_no_request(cluster):
    def ask(number):
        if number == 40:
            cluster.replicas[0].kill()
        return cluster.client.post("/runs", json=SMALL).json()["final"]["params"]

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(ask, range(120))) == [pytest.approx(SMALL_END)] * 120

    cluster.replicas[1].kill()
    answer = cluster.client.post("/runs", json=SMALL)
    assert fault(answer, 503)["type"] == "server.busy"
    assert answer.headers["retry-after"]
