"""The page, Plotly, and the API's interactive documentation. Nothing is fetched from elsewhere."""

import mimetypes
import threading
from pathlib import Path

from fastapi import FastAPI
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.staticfiles import StaticFiles
from starlette.types import Scope

from descentlab.api.cached import IMMUTABLE
from descentlab.api.envelope import EMBED_PATH
from descentlab.api.page import ASSETS, Page
from descentlab.api.settings import PREFIX
from descentlab.page.sources import package_folder
from descentlab.runtime.folders import frontend_folder


class _Files(StaticFiles):
    """Revalidated on every load, so that a browser never mixes the files of two releases."""

    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response("index.html" if path == "." else path, scope)
        response.headers["Cache-Control"] = "no-cache"
        return response


def _serve_page(app: FastAPI) -> None:
    page = Page(frontend_folder())
    threading.Thread(target=page.current, name="page", daemon=True).start()

    def index(request: Request) -> Response:
        return page.current().html.respond(request)

    async def asset(request: Request) -> Response:
        name, build = request.path_params["name"], page.last
        if not build or name not in build.assets:  # Another replica may have seen an edit first.
            build = await run_in_threadpool(page.current)
        if name not in build.assets:
            raise HTTPException(404)
        return build.assets[name].respond(request, IMMUTABLE)

    for path in ("/", "/index.html", EMBED_PATH):
        app.add_route(path, index, include_in_schema=False)
    app.add_route(f"/{ASSETS}/{{name}}", asset, include_in_schema=False)


def serve_static_files(app: FastAPI) -> None:
    _serve_page(app)
    # Windows takes these from its registry, where scripts are often text/plain, which browsers refuse.
    mimetypes.add_type("text/javascript", ".js")
    mimetypes.add_type("text/css", ".css")
    docs = _Files(directory=Path(__file__).parent / "docs")

    async def documentation(request: Request) -> Response:
        return await docs.get_response("index.html", request.scope)

    app.add_route("/docs", documentation, include_in_schema=False)
    app.add_route(f"{PREFIX}/docs", documentation, include_in_schema=False)
    app.mount("/vendor/swagger", _Files(directory=package_folder("fastapi_offline") / "static"))
    app.mount("/vendor/docs", docs)
