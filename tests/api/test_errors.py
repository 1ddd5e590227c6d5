"""Bad input gets a short 4xx in one shape, with a sentence that says what to change."""

import json

import pytest

from tests.api.asking import BOWL, SMALL, SMALL_END, fault, posting


def run_with(client, language="en", **fields):
    return client.post("/runs", json={"problem": BOWL} | fields, headers={"Accept-Language": language})


@pytest.mark.parametrize(
    "body",
    [
        b"",
        b'{"problem": ',
        b'{"seed": NaN}',
        b'{"seed": -Infinity}',
        b'{"seed": 1e999}',
        b'{"problem": "\\ud800"}',
        b'{"problem": "\xff\xfe"}',
        '{"seed": 1}'.encode("utf-16")[:-1],
        b"[" * 200_000,
        b'{"a":' * 5_000 + b"1" + b"}" * 5_000,
    ],
    ids=lambda body: repr(body[:20]),
)
def test_a_body_that_is_not_json(client, body):
    assert fault(client.post("/runs", content=body))["type"] == "json_invalid"


@pytest.mark.parametrize("body", [[], "text", 3, None, json.loads("[" * 500 + "]" * 500)], ids=type)
def test_json_that_is_not_an_object(client, body):
    assert fault(client.post("/runs", content=json.dumps(body)))["loc"] == ["body"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_byte_order_mark_and_any_content_type_are_taken(client, encoding):
    answer = client.post("/runs", content=json.dumps(SMALL).encode(encoding))
    assert answer.json()["final"]["params"] == pytest.approx(SMALL_END)


@pytest.mark.parametrize(
    ("fields", "loc", "words"),
    [
        ({"methd": {}}, "methd", "Did you mean `method`?"),
        ({"method": {"learning-rate": 1}}, "method.learning-rate", "`learning_rate`?"),
        ({"method": {"lr": 1}}, "method.lr", "learning_rate"),
        ({"method": {"optimizer": {"name": "Adamm"}}}, "method.optimizer.name", "`adam`?"),
        ({"method": {"optimizer": "momentun"}}, "method.optimizer.name", "`momentum`?"),
        ({"method": {"optimizer": {"beta1": 0.5}}}, "method.optimizer.name", "needs a `name`"),
        ({"method": {"optimizer": {"name": "adam", "beta_1": 0}}}, "method.optimizer.beta_1", "`beta1`?"),
        (
            {"method": {"optimizer": {"name": "momentum", "momentum": -1}}},
            "method.optimizer.momentum",
            "at least 0",
        ),
        ({"method": {"variant": "mini-batch"}}, "method.variant", "`minibatch`?"),
        ({"method": {"learning_rate": 0}}, "method.learning_rate", "greater than 0"),
        ({"method": {"learning_rate": True}}, "method.learning_rate", "finite number"),
        ({"method": {"learning_rate": "nan"}}, "method.learning_rate", "finite number"),
        ({"method": {"learning_rate": "0.1"}}, "method.learning_rate", "finite number"),
        ({"stop": {"max_steps": 1.5}}, "stop.max_steps", "whole number"),
        ({"stop": {"max_steps": True}}, "stop.max_steps", "whole number"),
        ({"stop": {"converged": "yes"}}, "stop.converged", "true or false"),
        ({"start": "randon"}, "start", 'a list […] or "random"'),
        ({"start": [1, "a"]}, "start.1", "`start[1]`"),
        ({"start": [1, False]}, "start.1", "finite number"),
        ({"start": {"x": 1, "y": None}}, "start.y", "finite number"),
        ({"problem": {"formula": "x"}}, "problem.kind", "function, regression"),
        ({"problem": {"kind": "function", "formula": 3}}, "problem.formula", "text"),
        ({"problem": {"kind": "function", "formla": "x"}}, "problem.formla", "`formula`?"),
        (
            {"problem": {"kind": "regression", "dataset": "a", "model": {"name": "formula", "formula": 1}}},
            "problem.model.formula",
            "text",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_wrong_field_is_located_and_explained(client, fields, loc, words):
    answer = run_with(client, **fields)
    entry = fault(answer)
    assert ".".join(map(str, entry["loc"])) == f"body.{loc}"
    assert words in entry["msg"]
    assert len(answer.json()["detail"]) == 1
    assert any("가" <= letter <= "힣" for letter in fault(run_with(client, "ko", **fields))["msg"])


def test_a_whole_number_may_be_written_as_a_float(client):
    answer = client.post("/runs", json=SMALL | {"stop": {"max_steps": 1e1}})
    assert answer.json()["steps"] == 10


def test_a_missing_field_has_fastapis_code(client):
    assert fault(client.post("/runs", json={})) == {
        "loc": ["body", "problem"],
        "msg": "`problem` is required.",
        "type": "missing",
    }


def test_every_wrong_field_is_listed(client):
    detail = run_with(client, seed="a", max_points=0).json()["detail"]
    assert {entry["loc"][1] for entry in detail} == {"seed", "max_points"}


@pytest.mark.parametrize(
    "fields",
    [
        {"x" * 100_000: 1},
        {"method": {"optimizer": {"name": "x" * 100_000}}},
        {"method": {"variant": ["x"] * 100_000}},
        {"start": ["x"] * 100_000},
        {"start": {"x" * 100_000: 1}},
        {f"field{n}": 1 for n in range(1_000)},
    ],
    ids=range(6),
)
def test_large_input_is_not_echoed(client, fields):
    assert fault(run_with(client, **fields))["msg"]


def test_a_long_list_is_refused_at_its_first_fault(client):
    answer = run_with(client, start=[1.0] + [None] * 100_000)
    assert [entry["loc"] for entry in answer.json()["detail"]] == [["body", "start", 1]]
    answer = client.post("/comparisons", json={"problem": BOWL, "methods": [{}] * 100_000})
    assert fault(answer)["type"] == "too_many_objects"


def test_more_lists_than_the_longest_paths_have_points_are_refused_unread(client):
    unfinished = b'{"paths": [[' + b"[]," * 1_000_000
    answer = client.post("/surfaces", content=unfinished, headers={"Content-Type": "application/json"})
    assert fault(answer)["type"] == "too_many_lists"


@pytest.mark.parametrize("wrong", [True, "3"])
def test_a_point_deep_in_a_path_must_be_numbers(client, wrong):
    answer = client.post("/surfaces", json={"problem": BOWL, "paths": [[[1, 2], [1, wrong]]]})
    assert fault(answer)["loc"] == ["body", "paths", 0, 1, 1]


def test_a_formula_error_says_where(client):
    entry = fault(run_with(client, problem={"kind": "function", "formula": "x + sinn(x)"}))
    assert entry["loc"] == ["body", "problem", "formula"]
    assert entry["ctx"] == {"position": 4, "length": 4}


@pytest.mark.parametrize("dataset", ["0" * 32, "../../etc/passwd", "/etc/passwd", "a\x00b", "."])
def test_a_path_is_no_dataset_id(client, dataset):
    entry = fault(run_with(client, problem={"kind": "regression", "dataset": dataset}), 404)
    assert entry["loc"] == ["body", "problem", "dataset"]


@pytest.mark.parametrize(
    "path",
    ["/datasets/nothing", "/datasets/..%2F..%2Fpyproject.toml", "/datasets/%00", "/datasets/%ff", "/x"],
)
def test_an_unknown_path(client, path):
    assert fault(client.get(path), 404)["msg"]


def test_a_wrong_method(client):
    answer = client.get("/runs")
    assert fault(answer, 405)["type"] == "server.method_not_allowed"
    assert answer.headers["allow"] == "POST"


@pytest.mark.parametrize("path", ["/runs", "/datasets"])
def test_too_large_a_body_is_refused_before_it_is_sent(server, path):
    form = "multipart/form-data; boundary=b"
    with posting(server.port, path, b"", length=10**10, content_type=form) as connection:
        assert connection.recv(1_000).startswith(b"HTTP/1.1 413")


def test_too_large_a_body_of_unstated_length(client):
    assert fault(client.post("/runs", content=(b" " * 2**20 for _ in range(17))), 413)


@pytest.mark.parametrize(
    ("header", "korean"),
    [
        ("ko", True),
        ("ko-KR,ko;q=0.9,en-US;q=0.8", True),
        ("fr, en;q=0.2, KO;q=0.5", True),
        ("en-GB,ko;q=0.9", False),
        ("ko;q=0", False),
        ("kok", False),
        ("ko;q=x,;;,", False),
    ],
)
def test_the_language_follows_the_header(client, header, korean):
    message = fault(client.post("/runs", json={}, headers={"Accept-Language": header}))["msg"]
    assert message == ("`problem` 항목이 필요합니다." if korean else "`problem` is required.")
