"""A talk as one HTML file: the page's own script and style, and the answers that it will ask for."""

import base64
import mimetypes
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from html import escape
from pathlib import Path
from typing import Any

from descentlab.messages import current_language, say
from descentlab.messages.errors import InputError, TooLargeError
from descentlab.operations.catalog.catalog import catalog
from descentlab.operations.context import Context
from descentlab.operations.runs.models import ComparisonAnswer
from descentlab.operations.talks.models import SavedPage, Talk
from descentlab.operations.talks.parts import Parts, packed
from descentlab.operations.talks.recording import Recorder
from descentlab.page.linking import link
from descentlab.page.sources import ADDRESS, PLOTLY, html_and_style, plotly_script, versions, words
from descentlab.runtime.folders import frontend_folder
from descentlab.schema.modelling import to_json

MOST_BYTES = 10_000_000

_SPARE_BYTES = 100_000  # For what stands between the parts.
_SCRIPT = re.compile(r'<script type="module" src="(.+?)"></script>')
# The browser itself then holds the file to needing no network.
_POLICY = (
    "default-src 'none'; script-src 'unsafe-inline' blob:; style-src 'unsafe-inline'; "
    "img-src data: blob:; font-src data:; connect-src data:"
)


def _data_address(path: Path) -> str:
    return f"data:{mimetypes.guess_type(path)[0]};base64,{base64.b64encode(path.read_bytes()).decode()}"


@lru_cache(maxsize=1)
def _shell(folder: Path, _versions: object) -> tuple[str, str]:
    """The page up to its title, and from there on, with everything that it names inside it."""
    html, style = html_and_style(folder)
    [entry] = _SCRIPT.findall(html)
    html = ADDRESS.sub(
        lambda found: "" if found[0] == PLOTLY else _data_address(folder / found[0]), _SCRIPT.sub("", html)
    )
    script = re.sub(r"<(?=/script|!--)", r"\\x3c", link(folder, entry).code, flags=re.IGNORECASE)
    before, after = re.split("<title>.*</title>", html)
    inside = (
        f'<style>{style}</style>\n<script type="module">{script}</script>\n'
        f'<script id="packed-plotly" type="text/plain">{packed(plotly_script())}</script>\n</head>'
    )
    policy = f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}" />\n'
    return before + policy, after.replace("</head>", inside)


def _naming(index: int, talk: Talk, sentence: object) -> str:
    if len(talk.scenes) == 1:
        return str(sentence)
    return say("talk.in_scene", number=index + 1, sentence=sentence)


@contextmanager
def _blaming(index: int, talk: Talk) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        named = InputError("talk.as_said", ("scenes", index), sentence=_naming(index, talk, error))
        named.status = error.status
        raise named from None


def _record(
    talk: Talk, made: ComparisonAnswer | None, parts: Parts, room: int, context: Context
) -> tuple[list[Any], list[str]]:
    """The scenes that need least go first, and leave what they don't use to the others."""
    recorders, demands = [], []
    for index, scene in enumerate(talk.scenes):
        with _blaming(index, talk):
            recorders.append(Recorder(scene, context, None if index else made))
            demands.append(recorders[-1].demand() if len(talk.scenes) > 1 else 0)
    scenes: list[Any] = [None] * len(recorders)
    for done, index in enumerate(sorted(range(len(scenes)), key=demands.__getitem__)):
        with _blaming(index, talk):
            scenes[index] = recorders[index].record(parts, (room - parts.size) / (len(scenes) - done))
        if parts.size > room:
            raise TooLargeError("talk.too_large")
    return scenes, [
        _naming(index, talk, note) for index, each in enumerate(recorders) for note in each.notes()
    ]


def page_of(talk: Talk, context: Context, made: ComparisonAnswer | None = None) -> SavedPage:
    """`made` is the first scene's answer, if that is at hand."""
    folder, language, parts = frontend_folder(), current_language(), Parts()
    before, after = _shell(folder, versions(folder))
    title = talk.title or talk.scenes[0].title or "Descent Lab"
    head = before.replace('lang="en"', f'lang="{language}"') + f"<title>{escape(title)}</title>"
    shared = {
        "talk": parts.add(talk.model_dump(mode="json", exclude_unset=True)),
        "catalog": parts.add(catalog()),
        "messages": parts.add(words(language)),
    }
    scenes, notes = _record(
        talk, made, parts, MOST_BYTES - len((head + after).encode()) - _SPARE_BYTES, context
    )
    # Numbers and base64 alone, so that nothing a user wrote is ever parsed as HTML.
    recording = to_json({**shared, "scenes": scenes, "parts": parts.texts}).decode()
    held = f'\n<script id="recording" type="application/json">{recording}</script>'
    name = re.sub(r"\W+", "-", title).strip("-")[:60] or "descentlab"
    return SavedPage(filename=f"{name}.html", content=head + held + after, notes=notes)


def export_html(talk: Talk, context: Context) -> SavedPage:
    """A talk as one web page of under 10 MB that needs no server: each slider's runs are worked out here."""
    return page_of(talk, context)
