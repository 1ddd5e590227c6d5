"""The page's files, their headers, and the log."""

import re
from pathlib import Path

import plotly
import pytest

from tests.api.asking import eventually, line_table, upload


def test_the_page_and_its_embed_view_are_one_file(server):
    for path in ("/", "/embed"):
        answer = server.client.get(server.url + path)
        assert '<main id="playground">' in answer.text
        assert answer.content == server.client.get(f"{server.url}/index.html").content
        assert answer.headers["cache-control"] == "no-cache"
        again = server.client.get(server.url + path, headers={"If-None-Match": answer.headers["etag"]})
        assert again.status_code == 304


@pytest.mark.parametrize("path", ["/", "/index.html", "/docs", "/api/v1/health", "/nothing", "/embed"])
def test_no_outside_source_and_only_the_embed_view_in_a_frame(server, path):
    headers = server.client.get(server.url + path).headers
    policy = headers["content-security-policy"]
    assert "default-src 'self';" in policy
    assert not re.search(r"http|\*|eval|script-src", policy)
    assert ("frame-ancestors 'none'" in policy) == ("x-frame-options" in headers) == (path != "/embed")


@pytest.mark.parametrize("path", ["/%2e%2e/pyproject.toml", "/vendor/docs/%2e%2e/app.py", "/" + "a" * 5_000])
def test_nothing_outside_the_page_is_served(server, path):
    assert server.client.get(server.url + path).status_code == 404


def test_plotly_comes_from_its_package_compressed_and_cacheable(server):
    url = f"{server.url}/" + re.search(r'href="(.*plotly.*)"', server.client.get(server.url).text)[1]
    script = (Path(plotly.__file__).parent / "package_data" / "plotly.min.js").read_bytes()
    answer = server.client.get(url)
    assert answer.content == script
    assert answer.num_bytes_downloaded < len(script) / 3
    assert "immutable" in answer.headers["cache-control"]
    assert server.client.get(url, headers={"If-None-Match": answer.headers["etag"]}).status_code == 304
    assert server.client.get(url, headers={"Accept-Encoding": "identity"}).num_bytes_downloaded == len(script)


def test_the_documentation_has_local_assets_and_no_inline_script(server):
    page = server.client.get(f"{server.url}/docs").text
    assert "<script>" not in page
    assets = re.findall(r'(?:src|href)="([^"]*)"', page)
    assert len(assets) == 4
    assert all(server.client.get(server.url + asset).status_code == 200 for asset in assets)


def test_the_pages_words_come_in_each_language(client):
    english, korean = (
        client.get("/messages", headers={"Accept-Language": tag}).json() for tag in ("en", "ko")
    )
    assert english.keys() == korean.keys()
    assert english != korean
    assert all(key.startswith("page") for key in english)


@pytest.mark.parametrize(
    "path", ["/catalog", "/messages", "/thumbnails", "/lessons", "/lessons/03-learning-rate"]
)
def test_what_is_the_same_for_everyone_is_compressed_and_sent_once(client, path):
    answer = client.get(path)
    assert answer.num_bytes_downloaded < 0.6 * len(answer.content)
    assert answer.headers["cache-control"] == "no-cache"
    held = {"If-None-Match": answer.headers["etag"]}
    assert client.get(path, headers=held).status_code == 304
    in_korean = client.get(path, headers=held | {"Accept-Language": "ko"})
    assert in_korean.status_code == (304 if path == "/thumbnails" else 200)


def test_an_asset_of_another_release_is_never_answered_with_this_ones(server):
    script = re.search(r'src="assets/(\w+)(.main.js)"', server.client.get(server.url).text)
    assert server.client.get(f"{server.url}/assets/{script[1]}{script[2]}").status_code == 200
    other = server.client.get(f"{server.url}/assets/{'0' * len(script[1])}{script[2]}")
    assert other.status_code == 404
    assert "immutable" not in other.headers.get("cache-control", "")


def test_the_log_has_a_line_a_request_and_nothing_of_the_users(server):
    client = server.client
    client.get("/classroom")
    before = len(eventually(lambda: "/classroom" in server.log.splitlines()[-1] and server.log))
    dataset = upload(client, line_table(3)).json()["id"]
    client.get(f"/datasets/{dataset}?secret=1")
    client.post("/runs", json={"problem": {"kind": "function", "formula": "secret"}})
    client.get("/secret")
    eventually(lambda: " 404 " in server.log[before:])
    assert [line.split(" ", 2)[2].rsplit(" ", 2)[0] for line in server.log[before:].splitlines()] == [
        "POST /api/v1/datasets 201",
        "GET /api/v1/datasets/{id} 200",
        "POST /api/v1/runs 422",
        "GET - 404",
    ]
