"""The page as it is sent: index.html, and a few assets whose addresses hold a hash of their content.

So a browser keeps each asset for good, asks again for index.html alone, and can't mix two releases.
"""

import os
import re
import threading
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from descentlab.api.cached import Content
from descentlab.api.linking import link

ASSETS = "assets"

_PLOTLY = "vendor/plotly.min.js"
_MEDIA_TYPES = {
    ".js": "text/javascript",
    ".css": "text/css",
    ".json": "application/json",
    ".map": "application/json",
    ".svg": "image/svg+xml",
}
_STYLE_SHEET = re.compile(r'\s*<link rel="stylesheet" href="(.+?)" />')
_STYLE_IMPORT = re.compile(r'@import url\("(.+?)"\);')
_ADDRESS = re.compile(r'(?<= src=")[^"]+|(?<= href=")[^"]+')


def package_folder(name: str) -> Path:
    spec = find_spec(name)  # Without importing it.
    assert spec and spec.origin
    return Path(spec.origin).parent


@cache
def _plotly() -> Content:
    script = package_folder("plotly") / "package_data" / "plotly.min.js"
    return Content(script.read_bytes(), _MEDIA_TYPES[".js"])


def _style(path: Path) -> str:
    return _STYLE_IMPORT.sub(lambda found: _style(path.parent / found[1]), path.read_text(encoding="utf-8"))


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
        if path == _PLOTLY:
            return add(path, _plotly())
        if not path.endswith(".js"):
            return add(path, (folder / path).read_text(encoding="utf-8").encode())
        code, source_map = link(folder, path)
        return add(path, f"{code}\n//# sourceMappingURL={add(f'{path}.map', source_map.encode())}\n".encode())

    html = (folder / "index.html").read_text(encoding="utf-8")
    style = add("style.css", "".join(_style(folder / path) for path in _STYLE_SHEET.findall(html)).encode())
    html = _ADDRESS.sub(lambda found: f"{ASSETS}/{asset(found[0])}", _STYLE_SHEET.sub("", html))
    html = html.replace("</head>", f'  <link rel="stylesheet" href="{ASSETS}/{style}" />\n  </head>')
    return Build(Content(html.encode(), "text/html"), assets)


def _versions(folder: str | Path) -> list[object]:
    with os.scandir(folder) as entries:
        return [
            _versions(entry.path) if entry.is_dir() else (entry.name, entry.stat().st_mtime_ns)
            for entry in entries
            if not entry.name.startswith(".")  # An editor's lock may be a link to nowhere.
        ]


class Page:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._building = threading.Lock()
        self._versions: list[object] = []
        self.last: Build | None = None

    def current(self) -> Build:
        """Built anew once a file has changed, so that an edit shows at the next reload."""
        versions = _versions(self._folder)
        with self._building:
            if not self.last or versions != self._versions:
                self.last, self._versions = _build(self._folder), versions
            return self.last
