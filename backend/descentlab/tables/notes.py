"""Collecting what was skipped or assumed, so that many columns or lines share one sentence."""

from collections.abc import Sequence
from typing import Any

from descentlab.tables.table import Note

_LISTED = 8
_QUOTED = 60


def listed(items: Sequence[object]) -> str:
    more = [f"… (+{len(items) - _LISTED:,})"] if len(items) > _LISTED else []
    return ", ".join([*map(str, items[:_LISTED]), *more])


def excerpt(text: str) -> str:
    text = " ".join(text[: 4 * _QUOTED].split())
    return text if len(text) <= _QUOTED else text[: _QUOTED - 1] + "…"


def line_ranges(lines: Sequence[int]) -> str:
    """Ascending line numbers, as in "1–3, 7"."""
    runs: list[list[int]] = []
    for line in lines:
        if runs and line == runs[-1][1] + 1:
            runs[-1][1] = line
        else:
            runs.append([line, line])
    return listed([first if first == last else f"{first}–{last}" for first, last in runs])


class Notes:
    """Keys are those of the `reading` area of the catalogue."""

    def __init__(self) -> None:
        self._single: list[Note] = []
        self._lines: dict[str, tuple[str, set[int]]] = {}
        self._columns: dict[tuple[str, tuple[tuple[str, Any], ...]], list[str]] = {}

    def add(self, key: str, /, **arguments: Any) -> None:
        self._single.append(Note(f"reading.{key}", arguments))

    def on_line(self, key: str, line: int, cells: Sequence[str] = ()) -> None:
        """The sentence gets `lines`, and the first of them as `text`."""
        if key not in self._lines:
            self._lines[key] = (excerpt(" ".join(cells)), set())
        self._lines[key][1].add(line)

    def on_column(self, key: str, name: str, /, **arguments: Any) -> None:
        """The sentence gets `columns`: all those with the same key and arguments."""
        self._columns.setdefault((key, tuple(arguments.items())), []).append(f"“{excerpt(name)}”")

    def include(self, later: "Notes") -> None:
        """Takes in those of another column, as if they had been made here."""
        self._single += later._single
        for key, names in later._columns.items():
            self._columns.setdefault(key, []).extend(names)

    def withdraw(self, key: str) -> None:
        """Undoes `on_column`, for all columns."""
        self._columns.pop((key, ()), None)

    def all(self) -> list[Note]:
        by_line = [
            Note(f"reading.{key}", {"lines": line_ranges(sorted(lines)), "text": text})
            for key, (text, lines) in self._lines.items()
        ]
        by_column = [
            Note(f"reading.{key}", {"columns": listed(names), **dict(arguments)})
            for (key, arguments), names in self._columns.items()
        ]
        return [*self._single, *by_line, *by_column]
