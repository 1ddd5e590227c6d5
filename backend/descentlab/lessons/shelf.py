"""The folders of lessons. A file is read again when it changes, and a broken one spoils only itself."""

import os
import tomllib
from functools import lru_cache
from pathlib import Path

from descentlab.lessons.models import Lesson, LessonEntry, LessonList
from descentlab.lessons.presenting import present_step
from descentlab.lessons.source import LessonSource
from descentlab.messages import current_language, say
from descentlab.messages.errors import InputError, Location, NotFoundError
from descentlab.runtime.encodings import as_utf8
from descentlab.schema.validation import printable, validated

BUILT_IN = Path(__file__).parent / "files"


def lesson_folders() -> list[Path]:
    """The built-in lessons or those that replace them, and then any that stand beside them."""
    first, extra = (os.environ.get(f"DESCENTLAB_{name}") for name in ("LESSONS_DIR", "EXTRA_LESSONS_DIR"))
    return [Path(folder).expanduser() for folder in (first or BUILT_IN, extra) if folder]


def lesson_files(*folders: Path) -> dict[str, Path]:
    """By id, in order. Of two with one name, the later folder's. Hidden files are editors' leavings."""
    paths = (path for folder in folders for path in folder.glob("*.toml") if not path.name.startswith("."))
    return {printable(path.stem, 255): path for path in sorted(paths, key=lambda path: path.name)}


def place(path: Path, loc: Location = ()) -> str:
    """Where in a file something is, for a person who counts steps from 1."""
    name = printable(path.name)
    if loc[:1] == ("steps",) and len(loc) > 1:
        return say("lessons.at_step", file=name, step=int(loc[1]) + 1)
    return name


def _broken(path: Path, reason: object, loc: Location = ()) -> InputError:
    return InputError("lessons.broken", place=place(path, loc), reason=str(reason))


def read_source(path: Path) -> LessonSource:
    try:
        content = tomllib.loads(as_utf8(path.read_bytes()).decode())
    except OSError as error:
        raise _broken(path, say("lessons.unreadable", reason=error.strerror)) from None
    except UnicodeDecodeError:
        raise _broken(path, say("lessons.not_utf8")) from None
    except (ValueError, RecursionError) as error:
        raise _broken(path, say("lessons.not_toml", reason=error)) from None
    try:
        return validated(LessonSource, content)
    except InputError as error:
        raise _broken(path, error, error.loc) from None


def present(path: Path, source: LessonSource) -> Lesson:
    steps = []
    for index, step in enumerate(source.steps):
        try:
            steps.append(present_step(source, step))
        except InputError as error:
            raise _broken(path, error, ("steps", index)) from None
    return Lesson(
        id=printable(path.stem, 255), title=str(source.title), summary=str(source.summary), steps=steps
    )


@lru_cache(maxsize=256)
def _lesson(path: Path, _version: tuple[int, int] | None, _language: str) -> Lesson:
    return present(path, read_source(path))


def _current(path: Path) -> Lesson:
    status = path.stat() if path.exists() else None
    return _lesson(path, status and (status.st_mtime_ns, status.st_size), current_language())


def _entry(name: str, path: Path) -> LessonEntry:
    try:
        lesson = _current(path)
    except InputError as error:
        return LessonEntry(id=name, title=name, summary="", error=str(error))
    return LessonEntry(id=name, title=lesson.title, summary=lesson.summary)


def list_lessons(*folders: Path) -> LessonList:
    entries = [_entry(name, path) for name, path in lesson_files(*folders).items()]
    notes = zip(folders, ("lessons.none", "lessons.no_extra"), strict=False)
    note = " ".join(say(key) for folder, key in notes if not lesson_files(folder))
    return LessonList(lessons=entries, note=note or None)


def open_lesson(name: str, *folders: Path) -> Lesson:
    path = lesson_files(*folders).get(name)
    if path is None:
        raise NotFoundError("lessons.unknown", name=printable(name))
    return _current(path)
