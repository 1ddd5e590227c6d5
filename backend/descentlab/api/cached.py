"""Answers that are the same for everyone: compressed once, and named by a hash of their content."""

import gzip
from functools import lru_cache

import xxhash
from starlette.requests import Request
from starlette.responses import Response

IMMUTABLE = "public, max-age=31536000, immutable"


class Content:
    def __init__(self, body: bytes, media_type: str) -> None:
        self.body = body
        self.media_type = media_type
        self.hash = xxhash.xxh3_64_hexdigest(body)
        self._compressed = gzip.compress(body, 6, mtime=0)

    def respond(self, request: Request, caching: str = "no-cache") -> Response:
        """By default a browser asks again each time, and is told if its copy still holds."""
        headers = {"ETag": f'W/"{self.hash}"', "Cache-Control": caching, "Vary": "Accept-Encoding"}
        if self.hash in request.headers.get("if-none-match", ""):
            return Response(status_code=304, headers=headers)
        if "gzip" in request.headers.get("accept-encoding", ""):
            return Response(self._compressed, 200, headers | {"Content-Encoding": "gzip"}, self.media_type)
        return Response(self.body, 200, headers, self.media_type)


@lru_cache(maxsize=64)
def json_content(body: bytes) -> Content:
    return Content(body, "application/json")
