"""Safe by default, and open to a class only on request."""

from contextlib import closing
from urllib.parse import quote

import pytest
import segno

from descentlab.api.settings import Settings
from tests.api.asking import SMALL, fault, line_table, slope_of, upload
from tests.servers import Server

pytestmark = pytest.mark.slow

CODE = "경사 Descent"
WITH_CODE = {"X-Class-Code": quote(CODE)}
COURSE_SITE = "https://course.example"


@pytest.fixture(scope="module")
def classroom(tmp_path_factory):
    server = Server(
        tmp_path_factory.mktemp("classroom"),
        *("--classroom", "--class-code", CODE),
        cors_origins=f"{COURSE_SITE}, https://other.example",
        allowed_hosts="lectern.example",
    )
    with closing(server):
        yield server.wait_until_ready()


def test_only_classroom_mode_listens_beyond_loopback():
    assert Settings(host=None, classroom=False).listen_host == "127.0.0.1"
    assert Settings(host=None, classroom=True).listen_host == "0.0.0.0"


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("localhost:9999", 200),
        ("[::1]:8000", 200),
        ("lab.localhost", 200),
        ("rebound.example", 403),
        ("127.0.0.1.rebound.example", 403),
        ("localhost@rebound.example", 403),
        ("[", 403),
    ],
)
def test_a_loopback_server_refuses_a_foreign_host(client, host, status):
    assert client.get("/health", headers={"Host": host}).status_code == status


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "http://other.example"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site", "Origin": "http://127.0.0.1:1"},
    ],
    ids=str,
)
@pytest.mark.parametrize("path", ["/runs", "/datasets"])
def test_a_post_from_another_site_is_refused(client, path, headers):
    answer = client.post(path, json=SMALL, headers=headers)
    assert fault(answer, 403)["type"] == "server.cross_site"
    assert "access-control-allow-origin" not in answer.headers


def test_a_post_from_the_page_is_taken(server):
    for headers in ({"Origin": server.url}, {"Origin": server.url, "Sec-Fetch-Site": "same-origin"}):
        assert server.client.post("/runs", json=SMALL, headers=headers).status_code == 200


def test_cors_is_for_the_named_sites(classroom):
    asking = {"Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": "x-class-code"}
    preflight = classroom.client.options("/runs", headers=asking | {"Origin": COURSE_SITE})
    assert preflight.headers["access-control-allow-origin"] == COURSE_SITE

    def post_from(origin):
        headers = WITH_CODE | {"Origin": origin, "Sec-Fetch-Site": "cross-site"}
        return classroom.client.post("/runs", json=SMALL, headers=headers)

    allowed = post_from(COURSE_SITE)
    assert (allowed.status_code, allowed.headers["access-control-allow-origin"]) == (200, COURSE_SITE)
    assert post_from("https://stranger.example").status_code == 403


@pytest.mark.parametrize("method", ["GET", "PUT", "PATCH", "DELETE"])
def test_datasets_cannot_be_listed_changed_or_deleted(client, method):
    dataset = upload(client, line_table(2)).json()["id"]
    assert client.request(method, "/datasets").status_code == 405
    assert method == "GET" or client.request(method, f"/datasets/{dataset}").status_code == 405
    assert dataset not in client.get("/catalog").text
    assert slope_of(client, dataset) == pytest.approx(2)


def test_the_class_code_guards_all_but_the_way_in(classroom):
    client = classroom.client
    for headers in ({}, {"X-Class-Code": "wrong"}, {"X-Class-Code": "%ff"}):
        assert fault(client.post("/runs", json=SMALL, headers=headers), 401)["type"] == "server.class_code"
    assert upload(client, line_table(2)).status_code == 401
    assert client.get("/datasets/three_points").status_code == 401
    for path in ("/health", "/messages", "/classroom", f"{classroom.url}/"):
        assert client.get(path).status_code == 200
    for code in (CODE, f" {CODE.upper()} "):
        assert client.post("/runs", json=SMALL, headers={"X-Class-Code": quote(code)}).status_code == 200


def test_the_qr_code_holds_the_class_code_only_for_those_who_know_it(classroom):
    address = "http://lectern.example:8000"

    def qr_code(link):
        return segno.make_qr(link).svg_data_uri(scale=8, light="white")

    def asked(headers):
        return classroom.client.get("/classroom", headers=headers | {"Host": "lectern.example:8000"}).json()

    shared = {"enabled": True, "address": address, "code_required": True, "note": None}
    assert asked({}) == shared | {"code_accepted": False, "qr_code": qr_code(address)}
    assert asked(WITH_CODE) == shared | {
        "code_accepted": True,
        "qr_code": qr_code(f"{address}/?code={quote(CODE)}"),
    }


def test_an_unknown_address_is_explained_and_not_guessed(classroom):
    answer = classroom.client.get("/classroom").json()
    assert (answer["address"], answer["qr_code"]) == (None, None)
    assert "DESCENTLAB_PUBLIC_URL" in answer["note"]


def test_outside_a_classroom_no_address_is_given(client):
    answer = client.get("/classroom").json()
    assert (answer["enabled"], answer["address"], answer["code_required"]) == (False, None, False)
