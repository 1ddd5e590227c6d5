"""The page as it is sent: index.html, and a few assets whose addresses hold a hash of their content.

So a browser keeps each asset for good, asks again for index.html alone, and can't mix two releases.
"""

import threading
from functools import cache
from pathlib import Path
from typing import NamedTuple

from descentlab.api.cached import Content
from descentlab.page.linking import link
from descentlab.page.sources import ADDRESS, PLOTLY, html_and_style, plotly_script, versions

ASSETS = "assets"

_MEDIA_TYPES = {
    ".js": "text/javascript",
    ".css": "text/css",
    ".json": "application/json",
    ".map": "application/json",
    ".svg": "image/svg+xml",
}


@cache
def _plotly() -> Content:
    return Content(plotly_script(), _MEDIA_TYPES[".js"])


class Build(NamedTuple):
    html: Content
    assets: dict[str, Content]  # By their names within ASSETS.


def _build(folder: Path) -> Build:
    assets: dict[str, Content] = {}

    def add(path: str, body: bytes | Content) -> str:
        content = body if isinstance(body, Content) else Content(body, _MEDIA_TYPES[Path(path).suffix])
        name = f"{content.hash}.{Path(path).name}"
        assets[name] = content
        return name

    def asset(path: str) -> str:
        if path == PLOTLY:
            return add(path, _plotly())
        if not path.endswith(".js"):
            return add(path, (folder / path).read_text(encoding="utf-8").encode())
        code, source_map = link(folder, path)
        return add(path, f"{code}\n//# sourceMappingURL={add(f'{path}.map', source_map.encode())}\n".encode())

    html, sheets = html_and_style(folder)
    style = add("style.css", sheets.encode())
    html = ADDRESS.sub(lambda found: f"{ASSETS}/{asset(found[0])}", html)
    html = html.replace("</head>", f'  <link rel="stylesheet" href="{ASSETS}/{style}" />\n  </head>')
    return Build(Content(html.encode(), "text/html"), assets)


class Page:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._building = threading.Lock()
        self._versions: tuple[object, ...] = ()
        self.last: Build | None = None

    def current(self) -> Build:
        """Built anew once a file has changed, so that an edit shows at the next reload."""
        now = versions(self._folder)
        with self._building:
            if not self.last or now != self._versions:
                self.last, self._versions = _build(self._folder), now
            return self.last
