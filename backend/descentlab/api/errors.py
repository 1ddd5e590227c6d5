"""Every failure is answered in one shape: {"detail": [{"loc", "msg", "type"}]}."""

from typing import Any

from fastapi.exceptions import RequestValidationError
from pydantic import Field
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.responses import Response

from descentlab.messages import say
from descentlab.messages.errors import InputError, Location
from descentlab.schema.modelling import Answer, to_json
from descentlab.schema.validation import InvalidRequestError, printable

RETRY_SECONDS = 2
CLIENT_LEFT = 499  # As nginx logs it. Nobody receives it.
_HTTP_SENTENCES = {404: "server.not_found", 405: "server.method_not_allowed"}


class Place(Answer):
    """The part of a formula that is at fault."""

    position: int = Field(description="Characters before it.")
    length: int
    line: int | None = Field(None, description="Of a rule, from 1.")
    literal: str | None = Field(
        None, description="Where the refusal is a question: what to put there to insist."
    )


class Fault(Answer):
    loc: list[str | int] = Field(description='The path to the field at fault, such as ["body", "seed"].')
    msg: str = Field(description="A sentence for the user, in the language of `Accept-Language`.")
    type: str = Field(description="A code for programs.")
    ctx: Place | None = None


class Failure(Answer):
    detail: list[Fault]


class Refusal(Exception):
    """The server won't take the request, whatever its fields hold."""

    def __init__(
        self, status: int, key: str, loc: Location = (), retry_after: int | None = None, **arguments: Any
    ) -> None:
        super().__init__(key)
        self.status = status
        self.key = key
        self.loc = loc
        self.arguments = arguments
        self.headers = {"Retry-After": str(retry_after)} if retry_after else {}
        if status == 401:
            self.headers["WWW-Authenticate"] = "ClassCode"


class Described(Exception):
    """A failure in a worker, as `describe` gave it there."""

    def __init__(self, status: int, detail: list[dict[str, Any]]) -> None:
        super().__init__(status)
        self.status = status
        self.detail = detail


def busy() -> Refusal:
    return Refusal(503, "server.busy", retry_after=RETRY_SECONDS)


def client_left() -> Refusal:
    return Refusal(CLIENT_LEFT, "server.client_left")


def _fault(key: str, loc: Location, arguments: dict[str, Any]) -> dict[str, Any]:
    fault: dict[str, Any] = {
        "loc": [printable(part) if isinstance(part, str) else part for part in loc],
        "msg": printable(say(key, **arguments), 1000),
        "type": key.removeprefix("validation."),
    }
    if "position" in arguments:
        fault["ctx"] = {"position": arguments["position"], "length": arguments.get("length", 1)}
        fault["ctx"] |= {"line": arguments["line"]} if "line" in arguments else {}
    if "literal" in arguments:
        fault["ctx"]["literal"] = arguments["literal"].encode(errors="replace").decode()
    return fault


def _as_refusal(error: Exception) -> Refusal:
    if isinstance(error, Refusal):
        return error
    if isinstance(error, HTTPException):
        refusal = Refusal(error.status_code, _HTTP_SENTENCES.get(error.status_code, "server.bad_request"))
        refusal.headers.update(error.headers or {})
        return refusal
    if isinstance(error, RequestValidationError):
        return Refusal(422, "server.bad_request", tuple(error.errors()[0]["loc"]))
    if isinstance(error, ClientDisconnect):
        return client_left()
    if isinstance(error, MemoryError):
        return Refusal(413, "server.out_of_memory")
    return Refusal(500, "server.internal")


def describe(error: Exception) -> tuple[int, list[dict[str, Any]]]:
    """The status, and the entries of `detail`."""
    if isinstance(error, Described):
        return error.status, error.detail
    if isinstance(error, InputError):
        errors = error.errors if isinstance(error, InvalidRequestError) else [error]
        return error.status, [_fault(each.key, ("body", *each.loc), each.arguments) for each in errors]
    refusal = _as_refusal(error)
    return refusal.status, [_fault(refusal.key, refusal.loc, refusal.arguments)]


def json_response(answer: Any, status: int = 200, headers: dict[str, str] | None = None) -> Response:
    return Response(to_json(answer), status, headers, "application/json")


def error_response(error: Exception) -> Response:
    status, detail = describe(error)
    return json_response({"detail": detail}, status, _as_refusal(error).headers)


EXPECTED = (InputError, Refusal, Described, HTTPException, RequestValidationError, ClientDisconnect)
