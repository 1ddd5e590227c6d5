"""The OpenAPI document is complete, and tells the truth about its own examples."""

import re

import pytest
from jsonschema import Draft202012Validator

from tests.api.asking import line_table, upload

JSON = "application/json"


@pytest.fixture(scope="module")
def document(server):
    return server.client.get(f"{server.url}/openapi.json").json()


def operations(document):
    for path, methods in document["paths"].items():
        for method, operation in methods.items():
            yield method, path.removeprefix("/api/v1"), operation


def check(document, schema, value):
    Draft202012Validator(schema | {"components": document["components"]}).validate(value)


def check_answer(document, operation, answer):
    described = operation["responses"][str(answer.status_code)]["content"][JSON]["schema"]
    check(document, described, answer.json())


def examples(document, content):
    model = document["components"]["schemas"][content["schema"]["$ref"].rpartition("/")[2]]
    return [example["value"] for example in content.get("examples", {}).values()] or model.get("examples", [])


def test_every_operation_is_named_described_and_typed(document):
    ids = [operation["operationId"] for *_, operation in operations(document)]
    assert len(set(ids)) == len(ids)
    assert {"health", "catalog", "run", "compare", "sweep", "upload", "dataset"} <= set(ids)
    for _, path, operation in operations(document):
        assert re.fullmatch(r"[a-z_]{3,24}", operation["operationId"]), path
        assert all(operation.get(part) for part in ("summary", "description", "tags")), path
        for status, response in operation["responses"].items():
            schema = response["content"][JSON]["schema"]
            assert schema.get("$ref") or schema.get("additionalProperties"), path
            assert schema.get("$ref", "").endswith("/Failure") == (status >= "400"), path


def test_schemas_have_plain_names(document):
    """Two models of one name get their module's path as a prefix, and so would a client's classes."""
    assert [name for name in document["components"]["schemas"] if not name.isalnum()] == []


def test_every_example_runs_and_its_answer_fits_the_schema(document, client):
    for method, path, operation in operations(document):
        if method == "get":
            values = {each["name"]: each["schema"]["examples"][0] for each in operation.get("parameters", [])}
            answers = [client.get(path.format(**values))]
        elif content := operation["requestBody"]["content"].get(JSON):
            answers = []
            for example in examples(document, content):
                check(document, content["schema"], example)
                answers.append(client.post(path, json=example))
        else:
            answers = [upload(client, line_table(2))]
        assert answers, f"{path} has no example"
        for answer in answers:
            assert answer.is_success, (path, answer.text)
            check_answer(document, operation, answer)


def test_every_post_refuses_an_unknown_field_in_the_documented_shape(document, client):
    for method, path, operation in operations(document):
        if method == "post":
            answer = client.post(path, json={"no_such_field": 1})
            assert answer.status_code == 422, path
            check_answer(document, operation, answer)
