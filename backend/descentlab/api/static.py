"""The page, Plotly, and the API's interactive documentation. Nothing is fetched from elsewhere."""

import gzip
import mimetypes
import threading
from importlib.util import find_spec
from pathlib import Path

from fastapi import FastAPI
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.staticfiles import StaticFiles
from starlette.types import Receive, Scope, Send

from descentlab.api.envelope import EMBED_PATH
from descentlab.api.settings import PREFIX
from descentlab.runtime.folders import frontend_folder


def _package_folder(name: str) -> Path:
    spec = find_spec(name)  # Without importing it.
    assert spec and spec.origin
    return Path(spec.origin).parent


class _Files(StaticFiles):
    """Revalidated on every load, so that a browser never mixes the modules of two releases."""

    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response("index.html" if path == "." else path, scope)
        response.headers["Cache-Control"] = "no-cache"
        return response


class _Plotly:
    """Compressed once, in the background, and sent as it is until then."""

    def __init__(self) -> None:
        self.path = _package_folder("plotly") / "package_data" / "plotly.min.js"
        self.compressed: bytes | None = None
        threading.Thread(target=self._compress, name="compress", daemon=True).start()

    def _compress(self) -> None:
        self.compressed = gzip.compress(self.path.read_bytes(), 6, mtime=0)

    async def respond(self, request: Request) -> Response:
        stat = self.path.stat()
        tag = f'W/"{stat.st_size:x}-{stat.st_mtime_ns:x}"'
        headers = {"ETag": tag, "Cache-Control": "public, max-age=86400", "Vary": "Accept-Encoding"}
        if tag in request.headers.get("if-none-match", ""):
            return Response(status_code=304, headers=headers)
        if self.compressed and "gzip" in request.headers.get("accept-encoding", ""):
            return Response(self.compressed, 200, headers | {"Content-Encoding": "gzip"}, "text/javascript")
        return FileResponse(self.path, 200, headers, "text/javascript", stat_result=stat)


def serve_static_files(app: FastAPI) -> None:
    # Windows takes these from its registry, where scripts are often text/plain, which browsers refuse.
    mimetypes.add_type("text/javascript", ".js")
    mimetypes.add_type("text/css", ".css")
    page = _Files(directory=frontend_folder())
    docs = _Files(directory=Path(__file__).parent / "docs")

    async def embed(request: Request) -> Response:
        return await page.get_response("index.html", request.scope)

    async def documentation(request: Request) -> Response:
        return await docs.get_response("index.html", request.scope)

    async def page_file(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["method"] not in ("GET", "HEAD"):
            raise HTTPException(404)
        await page(scope, receive, send)

    app.add_route(EMBED_PATH, embed, include_in_schema=False)
    app.add_route("/vendor/plotly.min.js", _Plotly().respond, include_in_schema=False)
    app.add_route("/docs", documentation, include_in_schema=False)
    app.add_route(f"{PREFIX}/docs", documentation, include_in_schema=False)
    app.mount("/vendor/swagger", _Files(directory=_package_folder("fastapi_offline") / "static"))
    app.mount("/vendor/docs", docs)
    app.router.default = page_file  # Unlike a mount at /, this leaves a wrong method its 405.
