"""What every request passes through: language, access, security headers and a line in the log."""

import time
from contextlib import ExitStack
from functools import lru_cache

from fastapi.routing import APIRoute
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from descentlab.api.access import check_access
from descentlab.api.errors import CLIENT_LEFT, EXPECTED, error_response
from descentlab.api.log import log, log_crash
from descentlab.api.settings import PREFIX, settings
from descentlab.messages import LANGUAGES, speaking

EMBED_PATH = "/embed"

_POLICY = (
    b"default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; "
    b"object-src 'none'; base-uri 'none'; form-action 'self'"
)
_ALWAYS = [(b"x-content-type-options", b"nosniff"), (b"referrer-policy", b"same-origin")]
_FRAMEABLE = [*_ALWAYS, (b"content-security-policy", _POLICY)]
_UNFRAMEABLE = [
    *_ALWAYS,
    (b"content-security-policy", _POLICY + b"; frame-ancestors 'none'"),
    (b"x-frame-options", b"DENY"),
]


@lru_cache(maxsize=64)
def preferred_language(accept_language: str) -> str:
    best, best_weight = LANGUAGES[0], 0.0
    for entry in accept_language.lower().replace(" ", "").split(","):
        tag, _, weight_text = entry.partition(";q=")
        language = tag.partition("-")[0]
        try:
            weight = float(weight_text or 1)
        except ValueError:
            continue
        if language in LANGUAGES and weight > best_weight:
            best, best_weight = language, weight
    return best


def _logged_path(scope: Scope, status: int | None) -> str:
    """A route's pattern, without a dataset's id, or a file of our own. Any other path is the user's text."""
    if isinstance(route := scope.get("route"), APIRoute):
        return PREFIX + route.path
    return ascii(scope["path"][:100])[1:-1] if status in (200, 304) else "-"


def at_end(request: Request) -> ExitStack:
    """Is closed once the request is over. An exception's traceback would keep its memory for long after."""
    return request.scope["at_end"]


class Envelope:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app
        self.settings = settings()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self.app(scope, receive, send)
            return
        began = time.perf_counter()
        headers = {name.decode("latin-1"): value.decode("latin-1") for name, value in scope["headers"]}
        added = _FRAMEABLE if scope["path"] == EMBED_PATH else _UNFRAMEABLE
        status = None
        ending = scope["at_end"] = ExitStack()

        async def send_with_headers(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [*message["headers"], *added, (b"vary", b"Accept-Language")]
            await send(message)

        with ending, speaking(preferred_language(headers.get("accept-language", "")[:200])):
            try:
                check_access(self.settings, scope["method"], scope["path"], headers)
                await self.app(scope, receive, send_with_headers)
            except Exception as error:
                if not isinstance(error, EXPECTED):
                    log_crash(error)
                if status is None:
                    await error_response(error)(scope, receive, send_with_headers)

        if self.settings.log_requests:
            milliseconds = (time.perf_counter() - began) * 1000
            log.info(
                "%s %s %d %.1f ms",
                scope["method"],
                _logged_path(scope, status),
                status or CLIENT_LEFT,
                milliseconds,
            )
