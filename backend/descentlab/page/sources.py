"""The page's style, its words and Plotly, each as one piece."""

import os
import re
from importlib.util import find_spec
from pathlib import Path

from descentlab.messages import FOLDER, area

PLOTLY = "vendor/plotly.min.js"
ADDRESS = re.compile(r'(?<= src=")[^"]+|(?<= href=")[^"]+')

_STYLE_SHEET = re.compile(r'\s*<link rel="stylesheet" href="(.+?)" />')
_STYLE_IMPORT = re.compile(r'@import (?:url\()?"(.+?)"\)?;')


def package_folder(name: str) -> Path:
    spec = find_spec(name)  # Without importing it.
    assert spec and spec.origin
    return Path(spec.origin).parent


def plotly_script() -> bytes:
    return (package_folder("plotly") / "package_data" / "plotly.min.js").read_bytes()


def _style(path: Path) -> str:
    return _STYLE_IMPORT.sub(lambda found: _style(path.parent / found[1]), path.read_text(encoding="utf-8"))


def html_and_style(folder: Path) -> tuple[str, str]:
    """index.html without its style sheets, and those as one."""
    html = (folder / "index.html").read_text(encoding="utf-8")
    return _STYLE_SHEET.sub("", html), "".join(_style(folder / path) for path in _STYLE_SHEET.findall(html))


def words(language: str) -> dict[str, str]:
    return {
        f"{file.stem}.{key}": getattr(text, language)
        for file in sorted(FOLDER.glob("page*.toml"))
        for key, text in area(file.stem).items()
    }


def versions(folder: str | Path) -> tuple[object, ...]:
    """Changes when a file does."""
    with os.scandir(folder) as entries:
        return tuple(
            versions(entry.path) if entry.is_dir() else (entry.name, entry.stat().st_mtime_ns)
            for entry in entries
            if not entry.name.startswith(".")  # An editor's lock may be a link to nowhere.
        )
