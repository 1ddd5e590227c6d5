"""Choosing the separator: the one under which the start of the file makes the best table."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import BinaryIO

from descentlab.messages.errors import InputError
from descentlab.runtime.limits import MEGABYTE, limits
from descentlab.tables.cells.spellings import DATE, NUMBER, TEXT, sort_of, spelling_of
from descentlab.tables.reading.header import FileLayout, find_layout
from descentlab.tables.reading.lines import read_lines
from descentlab.tables.reading.rows import ALIGNED, COMMENT_MARKS, SPACES, UNSPLIT, Row, split_rows
from descentlab.tables.reading.single_quotes import double_quoted, has_single_quotes
from descentlab.tables.size import check_size
from descentlab.tables.table import Reading

# The rarer a character is inside cells, the more it means when it comes regularly.
_PREFERENCE = {"\t": 0.25, ";": 0.2, "|": 0.15, ",": 0.1, SPACES: 0.0, ALIGNED: -0.05, UNSPLIT: -0.1}
_DECLARED = re.compile(r'"?sep=([\t !#-/:-@\[-`{-~])"?[,;\t]*\n', re.IGNORECASE)
_MARKUP = re.compile(r'\s*(?:<[?!]|<html|<table|<svg|\{\s*["}]|\[\s*[{\[\n]|\{\\rtf)', re.IGNORECASE)
# In LIBSVM, a line is a label and pairs such as 3:0.5. Lines such as "1 12:30" could be times.
_PAIRS = r"[-+0-9][-+0-9.,e]*(?:[ \t]+(?:qid|[0-9]+):[-+0-9.e]+)+[ \t]*(?:#.*)?\n"
_SPARSE_FORMATS = {
    "LIBSVM": re.compile(
        rf"\A(?:#.*\n|[-+0-9]* ?\n)*+"
        rf"(?=(?:\S+ 1:\S+ 2:.*\n){{2}}|(?:.*\n){{0,20}}?(?:\+1 |.*:(?![0-5][0-9]\b)))(?:{_PAIRS}){{2}}",
        re.IGNORECASE,
    ),
    "ARFF (sparse)": re.compile(r"^@data[ \t]*\n(?:%.*\n|\n)*\{", re.IGNORECASE | re.MULTILINE),
    "Matrix Market": re.compile(r"\A%%MatrixMarket"),
}
_LEFTOVER = re.compile(r'[0-9][,;|\t]|[,;|\t]-?[0-9]|"[ ,;|\t]+"|[0-9][ ,;|\t]"|"[ ,;|\t]-?[0-9]')
_SAMPLE_LINES = 400
_SAMPLE_SIZE = 1 << 16
_MOST_COMMENTS = 10_000


def without_declaration(text: str, separator: str | None) -> tuple[str, re.Match[str] | None]:
    """The text with Excel's `sep=` line emptied, and that line. Without a separator, markup is refused."""
    if declared := _DECLARED.match(text):
        return text[declared.end() - 1 :], declared
    if not separator and _MARKUP.match(text):
        raise InputError("reading.markup", ("file",))
    return text, None


def layout_of(text: BinaryIO, overrides: Reading) -> FileLayout:
    sample, declared = without_declaration(_sample(text, overrides.header_row or 0), overrides.separator)
    separator = overrides.separator or (declared[1] if declared else None)
    for name, pattern in _SPARSE_FORMATS.items():
        if not separator and pattern.search(sample):
            raise InputError("reading.sparse_format", ("file",), name=name)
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


def _sample(text: BinaryIO, header_row: int) -> str:
    """The first few hundred lines that aren't comments, and fewer where they are long."""
    pieces: list[str] = []
    lines = useful = size = total = 0
    while total < 8 * MEGABYTE and (piece := read_lines(text, 2048).decode()):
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
        if (
            useful >= _SAMPLE_LINES
            or (useful >= 30 and size >= _SAMPLE_SIZE)
            or lines > header_row + _MOST_COMMENTS
        ):
            break
    return "".join(pieces)


def _layouts(sample: str, separator: str | None, header_row: int | None) -> Iterator[FileLayout]:
    spaced = sample.replace("\t", " ").replace("\u00a0", " ") + UNSPLIT
    for candidate in (
        [separator] if separator else [mark for mark in _PREFERENCE if mark in sample or mark in spaced]
    ):
        single = has_single_quotes(sample, candidate)
        rows = _rows(double_quoted(sample, candidate) if single else sample, candidate, header_row or 0)
        if rows:
            layout = replace(find_layout(rows, candidate, header_row), single_quotes=single)
            if separator or candidate == UNSPLIT or layout.profile.width > 1:
                yield layout


def _rows(sample: str, separator: str, header_row: int) -> list[Row]:
    rows, counted, most = [], 0, limits().max_columns
    for row in split_rows(sample, separator):
        cells = row.cells[
            : max(min(row.extent, 2 * most), most + 1)
        ]  # Enough to show that there are too many.
        if any(cells) and not row.is_rule:
            rows.append(replace(row, cells=cells))
            counted += row.line > header_row and not row.marked
        if counted >= _SAMPLE_LINES or len(rows) > header_row + _MOST_COMMENTS:
            break
    if sum(row.after_gap for row in rows) >= max(2, len(rows) - 1):  # Double spacing sets nothing apart.
        for row in rows:
            row.after_gap = False
    return rows


def _has_columns(layout: FileLayout) -> bool:
    """Sentences split at spaces, or not at all, are no table. Numbers with units are."""
    if layout.separator not in (SPACES, ALIGNED, UNSPLIT):
        return True
    columns = zip(*(row.cells for row in layout.data if layout.profile.spans(row)), strict=False)
    return any(all(map(spelling_of, column)) or 2 * len(set(column)) < len(column) for column in columns)


def _rows_explained(layout: FileLayout) -> int:
    profile = layout.profile
    if layout.separator == UNSPLIT and not profile.typed:
        return 0
    return sum(
        profile.spans(row) and profile.is_data(row) and len(row.filled) >= min(2, profile.extent)
        for row in layout.data
    )


def _merit(layout: FileLayout) -> float:
    """Weights that were tuned on random dialects, and that the tests hold in place."""
    profile, data = layout.profile, layout.data
    sample = data[:20] or list(layout.rows[:1])
    typed = sum(len(cell) for row in sample for cell, sort in _sorted_cells(row) if sort != TEXT)
    share = typed / sum(len(cell) for row in sample for cell in row.cells)
    named = _header_merit(layout)
    merit = _PREFERENCE.get(layout.separator, 0) + named + 0.3 * bool(profile.typed) + 0.4 * share
    merit -= 0.6 * sum(map(_is_cut_wrongly, sample)) / len(sample)
    if named < 0.45 or layout.separator == ALIGNED:
        merit -= 0.6 * sum(map(_has_joined_numbers, sample)) / len(sample)
    if profile.extent == 1 and not named:
        merit -= 0.25
    misfits = (row for row in data if not profile.spans(row))
    if any(profile.is_data(row) or row.values >= len(profile.typed) > 1 for row in misfits):
        merit -= 0.3
    return merit


def _header_merit(layout: FileLayout) -> float:
    header, profile = layout.header, layout.profile
    if header is None and layout.names:
        return 0.45 if len(layout.names) == profile.width else 0
    if header is None or (_is_cut_wrongly(header) and (header.values or '"' in "".join(header.cells))):
        return 0
    if profile.extent == 1:  # Any title would pass for the name of a single column.
        return 0.45 if re.fullmatch(r"[^\s,;|]+( ?[(\[].{0,40})?", layout.names[0]) else 0
    fits = profile.spans(header) or layout.separator == SPACES
    return 0.45 if fits and not header.marked and 2 * header.values <= len(header.cells) else 0.25


def _sorted_cells(row: Row) -> Iterator[tuple[str, str]]:
    return zip(row.cells, row.sorts, strict=True)


def _is_cut_wrongly(row: Row) -> bool:
    """Whether some text holds another separator beside a digit, or the quotes of two cells."""
    return any(
        sort == TEXT and _LEFTOVER.search(cell) and not spelling_of(cell) for cell, sort in _sorted_cells(row)
    )


def _has_joined_numbers(row: Row) -> bool:
    """Such as the "5 2" that commas cut out of "1,5 2,5"."""
    texts = (cell.split(maxsplit=20) for cell, sort in _sorted_cells(row) if sort == TEXT)
    return any(
        sum(sort_of(word) in (NUMBER, DATE) for word in words) > max(1, len(words) / 2) for words in texts
    )
