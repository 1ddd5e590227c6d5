"""The server itself: whether it is ready, the page's words, and how to join the class."""

from functools import cache
from typing import Literal
from urllib.parse import quote

from fastapi import APIRouter
from pydantic import Field
from starlette.requests import Request
from starlette.responses import Response

from descentlab.api.access import CODE_HEADER, has_class_code
from descentlab.api.addresses import host_name, is_this_machine, room_urls
from descentlab.api.cached import Content, json_content
from descentlab.api.errors import json_response
from descentlab.api.settings import settings
from descentlab.api.startup import startup
from descentlab.messages import current_language, say
from descentlab.page.sources import words
from descentlab.schema.modelling import Answer, to_json

router = APIRouter(tags=["Server"])


class Health(Answer):
    status: Literal["ready"]


class Classroom(Answer):
    enabled: bool = Field(description="Whether the server is in classroom mode.")
    address: str | None = Field(None, description="The address to hand out.")
    qr_code: str | None = Field(None, description="An SVG data URL. It holds the class code if you sent it.")
    code_required: bool = Field(description="Whether requests need the header `X-Class-Code`.")
    code_accepted: bool = Field(description="Whether this request would have been let in.")
    note: str | None = Field(None, description="What to do, where the server can't tell its address.")


@router.get("/health", response_model=Health, summary="Check that the server is ready")
async def health() -> Response:
    """200 once runs are answered without compiling. Until then, 503 says what the server is doing."""
    if not startup.ready or startup.pool.roster.is_failing:
        raise startup.refusal()
    return json_response(Health(status="ready"))


@cache
def _page_messages(language: str) -> Content:
    return json_content(to_json(words(language)))


@router.get("/messages", response_model=dict[str, str], summary="Get the page's words")
async def messages(request: Request) -> Response:
    """Every string of the page by its key, in the language of `Accept-Language`."""
    response = _page_messages(current_language()).respond(request)
    response.headers["Content-Language"] = current_language()
    return response


def _address(request: Request) -> str | None:
    """An address that worked for this browser is better than a guess among the interfaces."""
    host = request.headers.get("host", "")
    if settings().public_url or is_this_machine(host_name(host)) or not 0 < len(host) < 260:
        return next(iter(room_urls(settings())), None)
    return f"{request.scope['scheme']}://{host}"


@router.get("/classroom", response_model=Classroom, summary="Get the address for the class")
def classroom(request: Request) -> Response:
    """The address that students open, as text and as a QR code, and whether they need a class code."""
    code = settings().class_code
    accepted = has_class_code(settings(), request.headers.get(CODE_HEADER, ""))
    answer = Classroom(enabled=settings().classroom, code_required=bool(code), code_accepted=accepted)
    if answer.enabled:
        answer.address = _address(request)
        if answer.address:
            import segno

            link = f"{answer.address}/?code={quote(code, safe='')}" if code and accepted else answer.address
            answer.qr_code = segno.make_qr(link).svg_data_uri(scale=8, light="white")
        else:
            answer.note = say("server.address_unknown")
    return json_response(answer, headers={"Cache-Control": "no-store"})
