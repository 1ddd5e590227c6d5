"""Completes the OpenAPI document: the error shape, the event stream, and the class code."""

import json
from typing import Any

from fastapi import FastAPI
from pydantic.json_schema import models_json_schema

from descentlab.api.access import OPEN_PATHS
from descentlab.api.errors import Failure
from descentlab.api.jobs import EVENT_STREAM

DESCRIPTION = """\
Gradient descent on a formula or a table, in float64. Only stored datasets outlast a request.

* Send `Accept-Language: ko` for messages in Korean.
* Send `Accept: text/event-stream` with any POST for `progress` events and then one `result` event.
* Closing the connection ends the work. On 503, wait for `Retry-After` seconds and send the request again.
"""

_STREAM = {
    "type": "string",
    "description": '`progress` events with {"done": 0 to 1}, then one `result` event with the JSON answer, '
    'or one `error` event with {"status", "detail"}.',
}
_FAILURES = {
    "401": "The server has a class code, and the request lacks it.",
    "403": "A browser's POST from another site, or a `Host` that the server doesn't answer to.",
    "404": "No dataset has this id.",
    "413": "The request is larger than a limit allows.",
    "422": "Bad input. Each entry names a field and says what to change.",
    "503": "The server is busy or still starting.",
    "507": "The server has no room to store the dataset.",
}
_RETRY_AFTER = {"Retry-After": {"description": "Seconds to wait.", "schema": {"type": "integer"}}}
_CLASS_CODE = {
    "type": "apiKey",
    "in": "header",
    "name": "X-Class-Code",
    "description": "Needed only if the server was started with a class code. Percent-encoded.",
}


def _failure(status: str) -> dict[str, Any]:
    content = {"application/json": {"schema": {"$ref": "#/components/schemas/Failure"}}}
    return {"description": _FAILURES[status], "content": content} | (
        {"headers": _RETRY_AFTER} if status == "503" else {}
    )


def _complete_operation(path: str, operation: dict[str, Any]) -> None:
    responses = operation["responses"]
    statuses = {"403", "503"}
    if path not in OPEN_PATHS:
        statuses.add("401")
        operation["security"] = [{}, {"classCode": []}]
    if "parameters" in operation:
        statuses |= {"404", "422"}
    if "requestBody" in operation:
        statuses |= {"404", "413", "422"} if "200" in responses else {"413", "422", "507"}
        responses[min(responses)]["content"][EVENT_STREAM] = {"schema": _STREAM}
    responses.update({status: _failure(status) for status in statuses})
    operation["responses"] = dict(sorted(responses.items()))


def _describe_object_defaults(schema: dict[str, Any]) -> None:
    """Client generators can't express a default that is an object, and drop the whole model for it."""
    for field in schema.get("properties", {}).values():
        if isinstance(field.get("default"), dict):
            default = f"By default `{json.dumps(field.pop('default'))}`."
            field["description"] = f"{field.get('description', '')} {default}".strip()


class DocumentedApp(FastAPI):
    def openapi(self) -> dict[str, Any]:
        document = super().openapi()
        components = document.setdefault("components", {})
        if "securitySchemes" not in components:
            components["securitySchemes"] = {"classCode": _CLASS_CODE}
            schemas = components.setdefault("schemas", {})
            schemas.pop("HTTPValidationError", None)
            schemas.pop("ValidationError", None)
            for schema in schemas.values():
                _describe_object_defaults(schema)
            template = "#/components/schemas/{model}"
            schemas |= models_json_schema([(Failure, "validation")], ref_template=template)[1]["$defs"]
            for path, operations in document["paths"].items():
                for operation in operations.values():
                    _complete_operation(path, operation)
        return document
