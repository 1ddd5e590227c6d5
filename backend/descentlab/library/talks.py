"""Scenes and talks: the page's own, from Python."""

import os
import warnings
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import orjson

from descentlab.library.data import file_bytes
from descentlab.library.display import Shown, Summary
from descentlab.library.functions import require_formula
from descentlab.library.links import address_of
from descentlab.library.settings import Body, axis_list, setting_path
from descentlab.messages import say
from descentlab.messages.errors import InputError
from descentlab.operations.context import Context
from descentlab.operations.figures.names import problem_title
from descentlab.operations.runs.models import ComparisonAnswer
from descentlab.operations.talks import models
from descentlab.runtime.encodings import as_utf8
from descentlab.runtime.folders import data_folder
from descentlab.schema.validation import validated
from descentlab.tables.storing.store import DatasetStore
from descentlab.tables.table import Table

Slider = str | Mapping[str, Any] | None


class Scene(NamedTuple):
    """A result's `scene()`: its entry in a talk's file, and what is at hand to draw it."""

    entry: Body
    tables: Sequence[Table | None] = ()
    answer: ComparisonAnswer | None = None


def scene_of(request: Body, answer: ComparisonAnswer, tables: Sequence[Table | None], chosen: Body) -> Scene:
    """By default under its problem's name, and on the plane that `plot` takes."""
    first = answer.runs[0]
    if "method" in request:
        request["methods"] = [request.pop("method")]
    entry = {"title": problem_title(first.request), "request": request}
    if len(first.parameters) > 2 and first.steps:
        entry["view"] = {"axes": "principal"}
    return Scene(entry | {name: value for name, value in chosen.items() if value}, tables, answer)


def slider_entry(slider: Slider) -> Any:
    """A setting's name, or one axis as `sweep` takes it, or the fields that a talk's file has."""
    if isinstance(slider, str):
        return {"vary": setting_path(slider)}
    if isinstance(slider, Mapping) and "vary" not in slider and len(slider) == 1:
        return axis_list(slider)[0]
    return slider


class Talk(Shown):
    """Scenes in order, as the page presents them."""

    def __init__(self, body: Any, scenes: Sequence[Scene] = ()) -> None:
        version = body.get("version") if isinstance(body, dict) else None
        if isinstance(version, int) and version > 1:
            raise InputError("talk.newer", ("version",))
        self._talk = validated(models.Talk, body)
        self._scenes = scenes

    def to_html(self) -> str:
        """One web page that needs no server and no network. What it must leave out is a warning."""
        from descentlab.operations.talks.saving import page_of

        store = DatasetStore(data_folder())
        for table in (table for scene in self._scenes for table in scene.tables if table):
            store.hold(table)
        page = page_of(self._talk, Context(store), self._scenes[0].answer if self._scenes else None)
        for note in page.notes:
            warnings.warn(note, stacklevel=2)
        return page.content

    def to_json(self) -> str:
        """The file that the page opens."""
        return orjson.dumps(self._body(), option=orjson.OPT_INDENT_2).decode()

    def link(self, server: str | None = None) -> str:
        """The address that presents it at `server`, by default `descentlab serve`'s own."""
        return address_of("talk1", self._body(), server)

    def _body(self) -> Body:
        for scene in self._talk.scenes:
            require_formula(dict(scene.request))
        return self._talk.model_dump(mode="json", exclude_unset=True)

    def _shown(self) -> Summary:
        rows = [[str(number), scene.title] for number, scene in enumerate(self._talk.scenes, 1)]
        return Summary(self._talk.title or say("talk.untitled"), rows, [])


def talk(source: str | os.PathLike[str] | Mapping[str, Any] | Sequence[Scene], /, title: str = "") -> Talk:
    """A talk from the file that the page saved, from its contents as a dict, or from results' scenes.

    talk("week3.talk.json").to_html()
    talk([slow.scene("Too small"), fast.scene("Your turn", slider="learning_rate")], title="Rates")
    """
    named = {"title": title} if title else {}
    if isinstance(source, list | tuple) and all(isinstance(scene, Scene) for scene in source):
        return Talk({"version": 1, **named, "scenes": [scene.entry for scene in source]}, source)
    body: Any = source
    if isinstance(source, str | os.PathLike):
        try:
            body = orjson.loads(as_utf8(file_bytes(source)))
        except orjson.JSONDecodeError:
            body = None
    if not (isinstance(body, Mapping) and "scenes" in body):
        raise InputError("talk.not_a_talk")
    return Talk({**body, **named})
