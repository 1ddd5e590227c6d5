"""From a file, a workbook or pasted text to a table. docs/data.md states the rules."""

import io
from collections.abc import Callable
from dataclasses import replace
from typing import Any, BinaryIO, cast

import numpy as np
import polars as pl

from descentlab.messages.errors import InputError, TooLargeError
from descentlab.runtime.limits import MEGABYTE, limits
from descentlab.runtime.watch import Watch
from descentlab.tables.cells.kinds import typed_columns, unique_names
from descentlab.tables.cells.text_column import Conventions, Raw
from descentlab.tables.notes import Notes, listed
from descentlab.tables.reading.body import Body, read_body
from descentlab.tables.reading.decoding import detected_encoding, opened_text, text_encoding
from descentlab.tables.reading.header import FileLayout
from descentlab.tables.reading.numeric_names import states_size
from descentlab.tables.reading.row_format import row_format_of
from descentlab.tables.reading.rows import UNSPLIT
from descentlab.tables.reading.separators import layout_of
from descentlab.tables.reading.summaries import without_summaries
from descentlab.tables.size import check_size
from descentlab.tables.table import Reading, Table, make_table, note

_OTHER_FORMATS = {
    b"\xd0\xcf\x11\xe0": "old_workbook",
    b"\x1f\x8b": "archive",
    b"7z\xbc\xaf": "archive",
    b"Rar!\x1a": "archive",
    b"%PDF-": "not_a_table",
}


def is_workbook(file: BinaryIO) -> bool:
    """Otherwise it is text. An empty file, or one in another format, is refused."""
    file.seek(0)
    start = file.read(8)
    if not start:
        raise InputError("reading.empty", ("file",))
    for signature, key in _OTHER_FORMATS.items():
        if start.startswith(signature):
            raise InputError(f"reading.{key}", ("file",))
    return start.startswith(b"PK\x03\x04")


def read_table(
    source: bytes | BinaryIO, overrides: Reading | None = None, watch: Watch | None = None
) -> Table:
    """A file has to be seekable, and is read from its beginning. Its name plays no part."""
    file = io.BytesIO(source) if isinstance(source, bytes) else source
    overrides, watcher = overrides or Reading(), watch or Watch()
    size = file.seek(0, io.SEEK_END)
    if size > limits().max_upload_bytes:
        raise TooLargeError(
            "tables.too_many_bytes", ("file",), megabytes=limits().max_upload_bytes / MEGABYTE
        )

    def pause(in_order: bool = True) -> None:
        share = min(0.9, file.tell() / max(size, 1)) if in_order else 0.0
        if not watcher.proceed(max(watcher.done, share)):
            raise TooLargeError("reading.too_slow", ("file",))

    if is_workbook(file):
        return _read_workbook(file, overrides, pause)
    encoding = text_encoding(overrides.encoding or detected_encoding(file))
    notes = Notes()
    if not overrides.encoding and not encoding.startswith(("utf", "ascii")):
        notes.add("encoding", name=encoding)
    return _read_text(file, replace(overrides, encoding=encoding, sheet=None), notes, pause)


def _read_workbook(file: BinaryIO, overrides: Reading, pause: Callable[..., None]) -> Table:
    """Without a choice, the first sheet that has something to fit, so that a cover sheet is passed over."""
    from descentlab.tables.reading.workbook import Workbook  # Only workbooks pay for importing openpyxl.

    book = Workbook(file, lambda: pause(in_order=False))  # An archive is opened from its end.
    tables, errors = list[Table](), list[InputError]()
    for name in book.candidates(overrides.sheet):
        notes = Notes()
        try:
            text = book.text(name, overrides.decimal or ".", notes, pause)
            table = _read_text(
                text, replace(overrides, separator="\t", encoding="utf-8", sheet=name), notes, pause
            )
        except InputError as error:
            if error.key not in ("reading.empty", "reading.no_rows", "reading.unsaved_formulas"):
                raise
            errors.append(error)
            continue
        tables.append(table)
        if (
            table.rows > 1
            and len(table.columns) > 1
            and any(c.kind == "number" for c in table.columns.values())
        ):
            tables, errors = [table], []
            break
    errors.sort(key=lambda error: error.key != "reading.unsaved_formulas")  # That sheet held the table.
    if not tables or (errors and errors[0].key == "reading.unsaved_formulas"):
        raise errors[0] if errors else InputError("reading.empty", ("file",))
    table = max(tables, key=lambda table: table.rows * len(table.columns))
    chosen = [note("reading.sheet", name=table.reading.sheet, sheets=listed(book.names))]
    return replace(
        table,
        notes=(*chosen[: len(book.names) - 1], *table.notes),
        reading=replace(table.reading, separator=None, encoding=None),
        sheets=tuple(book.names),
    )


def _read_text(file: BinaryIO, reading: Reading, notes: Notes, pause: Callable[[], None]) -> Table:
    encoding = reading.encoding or "utf-8"
    with opened_text(file, encoding) as text:
        layout = layout_of(text, reading)
    _note_layout(layout, reading, notes)
    conventions = Conventions(
        layout.separator, reading.decimal, reading.date_order, notes=notes, from_file=True
    )
    conventions.writes_na = any(
        row.cells[i : i + 1] == ["NA"] for row in layout.data for i in layout.profile.typed
    )
    body = read_body(file, encoding, row_format_of(layout, conventions), notes, pause)
    if not len(body.lines):
        raise InputError("reading.no_rows", ("file",))
    body = without_summaries(body, layout.profile, notes)
    header_row: int | None = layout.header.line if layout.header else None if layout.names else 0
    if (
        layout.header
        and not reading.header_row
        and states_size(layout.header, len(body.lines), len(body.columns))
    ):
        # It is neither names nor data, which no value of `header_row` says.
        layout, header_row = replace(layout, header=None, names=[]), None
        _note_layout(layout, reading, notes)
    names, raws = _named_columns(layout, body, conventions)
    lines = body.lines
    del body
    conventions.line_of = lambda row: int(lines[row])
    columns = typed_columns(names, raws, conventions, pause)
    decimal = reading.decimal or ("," if conventions.marks == {","} else ".")
    if decimal == "," and not reading.decimal:
        notes.add("decimal_comma")
    reading = replace(
        reading,
        separator=None if layout.separator == UNSPLIT else layout.separator,
        decimal=cast(Any, decimal),
        header_row=header_row,
        date_order=reading.date_order or (min(conventions.orders) if len(conventions.orders) == 1 else None),
    )
    return make_table(columns, notes.all(), reading)


def _note_layout(layout: FileLayout, reading: Reading, notes: Notes) -> None:
    for key, row in layout.remarks:
        notes.on_line(key, row.line, row.cells)
    for row in layout.rows[: layout.start]:
        if row is not layout.header and not any(row is explained for _, explained in layout.remarks):
            notes.on_line("comments" if row.marked else "titles", row.line, row.cells)
    if not layout.names and reading.header_row is None:
        notes.add("no_header")


def _named_columns(layout: FileLayout, body: Body, conventions: Conventions) -> tuple[list[str], list[Raw]]:
    """Without the columns that have neither a name nor a cell."""
    given = (layout.names + [""] * len(body.columns))[: len(body.columns)]
    kept = [index for index, raw in enumerate(body.columns) if given[index] or not _is_empty(raw)]
    if not kept:
        raise InputError("reading.no_rows", ("file",))
    check_size(columns=len(kept))
    if dropped := sorted(set(range(len(given))) - set(kept)):
        conventions.notes.add("empty_columns", positions=listed([index + 1 for index in dropped]))
    return unique_names([given[index] for index in kept], conventions), [
        body.columns[index] for index in kept
    ]


def _is_empty(raw: Raw) -> bool:
    if isinstance(raw, np.ndarray):
        return bool(np.isnan(raw).all())
    return not raw.cast(pl.String).str.strip_chars().str.len_bytes().sum()
