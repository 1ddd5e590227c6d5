"""Uploads through a real server: whatever goes wrong, nothing that was acknowledged is lost."""

import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from tests.api.asking import ENDLESS, STREAM, eventually, fault, fit, line_table, posting, slope_of, upload

FORM = "multipart/form-data; boundary=cut"
FORM_START = b'--cut\r\nContent-Disposition: form-data; name="file"; filename="a.csv"\r\n\r\n'


def stored(server):
    """The files in the data folder that hold anything."""
    return {path.name for path in server.data_dir.rglob("*") if path.is_file() and path.stat().st_size}


def test_an_upload_is_described_and_can_be_fitted(client):
    answer = upload(client, line_table(4))
    assert answer.status_code == 201
    assert answer.json()["rows"] == 20
    described = client.get(f"/datasets/{answer.json()['id']}").json()
    assert described == answer.json() | {"reading": dict.fromkeys(described["reading"])}
    assert slope_of(client, answer.json()["id"]) == pytest.approx(4)


def test_what_one_upload_skipped_reaches_no_other_sender(client):
    cells = b"x,y\n1,7.25\n2,%s\n3,8.5\n4,9.75\n"
    first = upload(client, b"Marks of Hong Gildong\n\n" + cells % b"ask Gildong")
    second = upload(client, cells % b"")
    dataset = first.json()["id"]
    assert second.json()["id"] == dataset
    assert "Marks of Hong Gildong" in " ".join(first.json()["notes"])
    for answer in (
        second,
        client.get(f"/datasets/{dataset}"),
        client.post("/tables", json={"dataset": dataset}),
    ):
        assert answer.json()["rows"] == 4
        assert "Gildong" not in answer.text


def test_a_stored_dataset_still_asks_for_the_date_order(client):
    dataset = upload(client, b"day,y\n03/01/2024,1\n04/02/2024,5\n01/07/2024,2\n").json()["id"]
    assert client.get(f"/datasets/{dataset}").json()["columns"][0]["ambiguous_dates"]
    answer = client.post("/runs", json={"problem": {"kind": "regression", "dataset": dataset}})
    assert "date order" in fault(answer)["msg"]


def test_form_fields_override_the_reading(client):
    answer = upload(client, b"1;2\n3;4\n5;7\n", separator=";", header_row="1", decimal="").json()
    assert ([column["name"] for column in answer["columns"]], answer["rows"]) == (["1", "2"], 2)
    assert "`separator`?" in fault(upload(client, line_table(1), seperator=";"))["msg"]
    assert fault(upload(client, line_table(1), header_row="first"))["loc"] == ["body", "header_row"]


def test_pasted_text_needs_no_file_name(client):
    assert client.post("/datasets", files={"file": (None, line_table(5))}).json()["rows"] == 20


@pytest.mark.parametrize(
    "request_",
    [
        {},
        {"json": {"file": "1,2"}},
        {"files": {"table": ("a.csv", b"1,2")}},
        {"files": [("file", ("a.csv", b"1,2")), ("file", ("b.csv", b"1,2"))]},
        {"content": b"nonsense", "headers": {"Content-Type": FORM}},
        {"content": b"nonsense", "headers": {"Content-Type": "multipart/form-data"}},
        {"content": FORM_START + line_table(2), "headers": {"Content-Type": FORM}},
    ],
    ids=["nothing", "json", "other field", "two files", "nonsense", "no boundary", "no last boundary"],
)
def test_a_form_without_one_whole_file(client, request_):
    assert fault(client.post("/datasets", **request_))["loc"] == ["body", "file"]


def test_no_upload_leaves_its_file_behind(start_server, tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("t")
    monkeypatch.setenv("TMPDIR", str(folder))
    server = start_server()

    def temporary():
        return [path for path in folder.iterdir() if path.is_file()]

    with posting(server.port, "/datasets", FORM_START + line_table(6, 200_000), 10**7, FORM):
        eventually(temporary)
    eventually(lambda: "/datasets 499" in server.log)
    assert not stored(server)
    for content, fields in [(line_table(1), {}), (line_table(1), {}), (b"", {}), (b"1,2", {"sheets": "2"})]:
        upload(server.client, content, **fields)
    eventually(lambda: not temporary(), 5)


def test_the_same_file_twice_at_once(server):
    before, content = stored(server), line_table(7, 20_000)
    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(lambda _: upload(server.client, content), range(4)))
    assert {answer.status_code for answer in answers} == {201}
    (dataset,) = {answer.json()["id"] for answer in answers}
    assert len(stored(server) - before) == 1
    assert slope_of(server.client, dataset) == pytest.approx(7)


def test_equal_uploads_are_read_once_and_again_only_if_the_dataset_is_gone(start_server):
    """With room for one long job, a second reading would be refused."""
    server, content = start_server(max_heavy_jobs=1), line_table(3, 1_500_000)
    with ThreadPoolExecutor(6) as pool:
        answers = list(pool.map(lambda _: upload(server.client, content), range(6)))
    assert {(answer.status_code, answer.content) for answer in answers} == {(201, answers[0].content)}

    def late_answer():
        with server.client.stream("POST", "/runs", json=ENDLESS, headers=STREAM) as holding:
            return holding.status_code == 200 and upload(server.client, content)

    assert eventually(late_answer).content == answers[0].content
    assert upload(server.client, content, header_row="2").json()["rows"] == 1_499_999
    (file,) = server.data_dir.glob(answers[0].json()["id"] + "*")
    file.unlink()
    assert slope_of(server.client, upload(server.client, content).json()["id"]) == pytest.approx(3)


@pytest.mark.parametrize(
    "damage",
    [lambda content: content[: len(content) // 2], lambda content: b"", lambda content: content.swapcase()],
    ids=["truncated", "emptied", "altered"],
)
def test_a_damaged_file_spoils_that_dataset_alone_until_it_is_sent_again(server, damage):
    client = server.client
    spoilt, other = (upload(client, line_table(slope)).json()["id"] for slope in (8, 9))
    assert slope_of(client, spoilt) == pytest.approx(8)
    (file,) = server.data_dir.rglob(f"{spoilt}*")
    file.write_bytes(damage(file.read_bytes()))

    for answer in (client.get(f"/datasets/{spoilt}"), fit(client, spoilt)):
        assert 400 <= answer.status_code < 500
        assert "damaged" in answer.text
    assert slope_of(client, other) == pytest.approx(9)
    assert upload(client, line_table(8)).json()["id"] == spoilt
    assert slope_of(client, spoilt) == pytest.approx(8)


def test_kill_9_keeps_what_was_acknowledged_and_nothing_else(start_server):
    first = start_server()
    with posting(first.port, "/datasets", FORM_START + line_table(2, 200_000), 10**7, FORM):
        dataset = upload(first.client, line_table(3)).json()["id"]
        first.kill()
    second = start_server(data_dir=first.data_dir, port=first.port)
    assert slope_of(second.client, dataset) == pytest.approx(3)
    assert [name.startswith(dataset) for name in stored(second)] == [True]


def test_a_full_quota_or_disk_refuses_the_new_upload_and_keeps_the_old(start_server):
    server = start_server(max_stored_bytes=1_000_000, max_upload_bytes=3_000_000)
    client = server.client
    old = upload(client, line_table(3)).json()["id"]
    before = stored(server)

    assert fault(upload(client, line_table(4, 300_000)), 413)["type"] == "server.upload_too_large"
    assert fault(upload(client, line_table(4, 150_000)), 507)["type"] == "tables.quota"
    if sys.platform == "linux":
        # To the server, a cap on the size of its files is a disk that fills up in mid-write.
        main = psutil.Process(server.process.pid)
        for worker in main.children(recursive=True):
            worker.rlimit(psutil.RLIMIT_FSIZE, (100_000, 100_000))
        assert fault(upload(client, line_table(4, 20_000)), 507)["type"] == "tables.disk_full"
        main.rlimit(psutil.RLIMIT_FSIZE, (100_000, 100_000))
        assert fault(upload(client, line_table(4, 150_000)), 507)["type"] == "server.upload_no_room"

    assert stored(server) == before
    assert slope_of(client, old) == pytest.approx(3)
    assert upload(client, line_table(5)).status_code == 201
