"""Puts the server together."""

import importlib
import pkgutil
import signal
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from types import FrameType

from fastapi import FastAPI
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import Request
from starlette.responses import Response

from descentlab.api import routes
from descentlab.api.envelope import Envelope
from descentlab.api.errors import EXPECTED, error_response, json_response
from descentlab.api.openapi import DESCRIPTION, DocumentedApp
from descentlab.api.settings import PREFIX, settings
from descentlab.api.startup import startup
from descentlab.api.static import serve_static_files
from descentlab.runtime.version import VERSION


def _drain_on(number: signal.Signals) -> None:
    """Uvicorn waits for the requests in flight. This makes the long ones answer soon."""
    shut_down = signal.getsignal(number)

    def handler(number: int, frame: FrameType | None) -> None:
        startup.pool.close_within(settings().drain_seconds)
        if callable(shut_down):
            shut_down(number, frame)

    signal.signal(number, handler)


@asynccontextmanager
async def _lifespan(_app: FastAPI) -> AsyncIterator[None]:
    with startup.running():
        if threading.current_thread() is threading.main_thread():
            _drain_on(signal.SIGTERM)
            _drain_on(signal.SIGINT)
        yield


async def _answer_error(_request: Request, error: Exception) -> Response:
    return error_response(error)


def create_app() -> FastAPI:
    app = DocumentedApp(
        title="Descent Lab",
        version=VERSION,
        description=DESCRIPTION,
        lifespan=_lifespan,
        openapi_url=None,
        redirect_slashes=False,
        separate_input_output_schemas=False,
        generate_unique_id_function=lambda route: route.name,
        exception_handlers=dict.fromkeys(EXPECTED, _answer_error),
        telemetry={"tracing": False, "metrics": False, "logs": False},
    )
    for module in pkgutil.iter_modules(routes.__path__, f"{routes.__name__}."):
        app.include_router(importlib.import_module(module.name).router, prefix=PREFIX)

    documenting = threading.Lock()

    def openapi(_request: Request) -> Response:
        with documenting:
            return json_response(app.openapi())

    for path in ("/openapi.json", f"{PREFIX}/openapi.json"):
        app.add_route(path, openapi, include_in_schema=False)
    serve_static_files(app)

    app.add_middleware(Envelope)
    if settings().cors_origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=sorted(settings().cors_origins),
            allow_methods=["GET", "POST"],
            allow_headers=["*"],
            expose_headers=["Retry-After"],
        )
    return app
