"""Choosing the separator: the one under which the start of the file makes the best table."""

import re
from collections.abc import Iterator
from typing import TextIO

from descentlab.errors import InputError
from descentlab.limits import MEGABYTE, limits
from descentlab.tables.decoding import read_lines
from descentlab.tables.header import Layout, find_layout
from descentlab.tables.rows import ALIGNED, COMMENT_MARKS, SPACES, UNSPLIT, Row, split_rows
from descentlab.tables.size import check_size
from descentlab.tables.spellings import NUMBER, TEXT, sort_of
from descentlab.tables.table import Reading

# The rarer a character is inside cells, the more it means when it comes regularly.
_PREFERENCE = {"\t": 0.25, ";": 0.2, "|": 0.15, ",": 0.1, SPACES: 0.0, ALIGNED: -0.05, UNSPLIT: -0.1}
_DECLARED = re.compile(r'"?sep=([\t !#-/:-@\[-`{-~])"?[,;\t]*\n', re.IGNORECASE)
_MARKUP = re.compile(r'\s*(?:<[?!]|<html|<table|<svg|\{\s*["}]|\[\s*[{\[\n]|\{\\rtf)', re.IGNORECASE)
_SAMPLE_LINES = 400
_SAMPLE_SIZE = 1 << 16


def layout_of(text: TextIO, overrides: Reading) -> Layout:
    sample = _sample(text, overrides.header_row or 0)
    separator = overrides.separator
    if declared := _DECLARED.match(sample):
        separator, sample = separator or declared[1], sample[declared.end() - 1 :]
    if not separator and _MARKUP.match(sample):
        raise InputError("reading.markup", ("file",))
    layouts = list(_layouts(sample, separator, overrides.header_row))
    if not layouts or not sample.strip(" \t\n,;"):
        raise InputError("reading.empty", ("file",))
    counts = [_rows_explained(layout) for layout in layouts]
    scores = [n / max(*counts, 1) + _merit(layout) for n, layout in zip(counts, layouts, strict=True)]
    best = layouts[scores.index(max(scores))]
    if declared:
        best.remarks.append(("declared_separator", Row(1, [declared[0]], False)))
    check_size(columns=best.profile.extent)
    for row in best.rows:
        row.check_quotes()
    regular = sum(map(best.profile.spans, best.data)) >= 0.6 * len(best.data)
    if not (separator or best.profile.typed or (regular and _has_columns(best))):
        raise InputError("reading.not_a_table", ("file",))
    return best


def _sample(text: TextIO, header_row: int) -> str:
    """The first few hundred lines that aren't comments, and fewer where they are long."""
    pieces: list[str] = []
    lines = useful = size = total = 0
    while total < 8 * MEGABYTE and (piece := read_lines(text, 2048)):
        pieces.append(piece)
        total += len(piece)
        if lines > header_row:
            kept = [
                line
                for line in piece.split("\n")
                if line.strip(" \t,;") and not line.startswith(COMMENT_MARKS)
            ]
            useful, size = useful + len(kept), size + sum(map(len, kept))
        lines += piece.count("\n")
        if useful >= _SAMPLE_LINES or (useful >= 30 and size >= _SAMPLE_SIZE) or lines > header_row + 20_000:
            break
    return "".join(pieces)


def _layouts(sample: str, separator: str | None, header_row: int | None) -> Iterator[Layout]:
    spaced = sample.replace("\t", " ") + UNSPLIT
    for candidate in (
        [separator] if separator else [mark for mark in _PREFERENCE if mark in sample or mark in spaced]
    ):
        rows = _rows(sample, candidate, header_row or 0)
        if rows:
            layout = find_layout(rows, candidate, header_row)
            if separator or candidate == UNSPLIT or layout.profile.width > 1:
                yield layout


def _rows(sample: str, separator: str, header_row: int) -> list[Row]:
    rows = []
    for row in split_rows(sample, separator):
        # Enough cells to show that there are too many.
        row.cells = row.cells[: max(min(row.extent, 2 * limits().max_columns), limits().max_columns + 1)]
        if any(row.cells) and not row.is_rule and row.line > header_row - _SAMPLE_LINES:
            rows.append(Row(row.line, row.cells, row.after_gap, row.lines, row.unclosed))
    if sum(row.after_gap for row in rows) >= max(2, len(rows) - 1):  # Double spacing sets nothing apart.
        for row in rows:
            row.after_gap = False
    return rows


def _has_columns(layout: Layout) -> bool:
    """Sentences split at spaces, or not at all, are no table. Numbers with units are."""
    if layout.separator not in (SPACES, ALIGNED, UNSPLIT):
        return True
    columns = zip(*(row.cells for row in layout.data if layout.profile.spans(row)), strict=False)
    return any(
        all(cell[:1].isdigit() for cell in column) or 2 * len(set(column)) < len(column) for column in columns
    )


def _rows_explained(layout: Layout) -> int:
    profile = layout.profile
    if layout.separator == UNSPLIT and not profile.typed:
        return 0
    return sum(
        profile.spans(row) and profile.is_data(row) and len(row.filled) >= min(2, profile.extent)
        for row in layout.data
    )


def _merit(layout: Layout) -> float:
    profile, data, header = layout.profile, layout.data, layout.header
    merit = _PREFERENCE.get(layout.separator, 0) + 0.5 * bool(profile.typed)
    # Any title would pass for the name of a single column.
    named = header and (profile.extent > 1 or re.fullmatch(r"[^\s,;|]+( ?[(\[].*)?", layout.names[0]))
    if header and named:
        merit += 0.45 if profile.spans(header) or layout.separator == SPACES or header.marked else 0.2
    elif profile.extent == 1:
        merit -= 0.25
    if (not named or layout.separator == ALIGNED) and 2 * sum(map(_has_joined_numbers, data[:20])) >= len(
        data[:20]
    ):
        merit -= 0.6
    if any(
        not profile.spans(row) and (profile.is_data(row) or row.values >= len(profile.typed) > 1)
        for row in data
    ):
        merit -= 0.3
    return merit


def _has_joined_numbers(row: Row) -> bool:
    """Such as the "5;2" that commas cut out of "1,5;2,5"."""
    words = (
        re.split(r"[;|\s]+", cell) for cell, sort in zip(row.cells, row.sorts, strict=True) if sort == TEXT
    )
    return any(
        sum(sort_of(part) == NUMBER for part in parts[:20]) > max(1, len(parts[:20]) / 2) for parts in words
    )
