"""A short summary, laid out for a terminal or a notebook."""

import sys
import unicodedata
from collections.abc import Iterable, Sequence
from html import escape
from typing import NamedTuple

from descentlab.operations.figures.names import number
from descentlab.runtime.encodings import printable

_MOST_VALUES = 12


class Summary(NamedTuple):
    title: str
    rows: Sequence[Sequence[str]]
    sentences: Sequence[str]
    headed: bool = False


def assignments(pairs: Iterable[tuple[str, float | None]]) -> str:
    listed = [f"{name} = {number(value)}" for name, value in pairs]
    return ", ".join(listed[:_MOST_VALUES]) + ", …" * (len(listed) > _MOST_VALUES)


def harmless(text: str) -> str:
    """Names come from files, and mustn't control the terminal."""
    return "".join(" " if unicodedata.category(each) == "Cc" else each for each in text)


def _width(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(each) in "WF" else 1 for each in text)


def as_text(summary: Summary) -> str:
    widths = [max(map(_width, column)) for column in zip(*summary.rows, strict=True)]
    table = [
        "  " + "  ".join(cell + " " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True))
        for row in summary.rows
    ]
    return "\n".join(harmless(line).rstrip() for line in (summary.title, *table, *summary.sentences))


def as_html(summary: Summary) -> str:
    def cell(text: str, down: int, across: int) -> str:
        tag = "td" if (down if summary.headed else across) else "th"
        return f'<{tag} style="text-align:left">{escape(text)}</{tag}>'

    rows = "".join(
        f"<tr>{''.join(cell(text, down, across) for across, text in enumerate(row))}</tr>"
        for down, row in enumerate(summary.rows)
    )
    sentences = "".join(f"<p>{escape(sentence)}</p>" for sentence in summary.sentences)
    # The classes stop a notebook from typesetting what stands between two dollar signs.
    return (
        f'<div class="tex2jax_ignore mathjax_ignore"><p><strong>{escape(summary.title)}</strong></p>'
        f"<table>{rows}</table>{sentences}</div>"
    )


class Shown:
    def _shown(self) -> Summary:
        raise NotImplementedError

    def __repr__(self) -> str:
        return printable(as_text(self._shown()), sys.stdout)

    def _repr_html_(self) -> str:
        return as_html(self._shown())
