"""Splitting and converting a block of lines in one call. polars is told each type, and guesses nothing.

polars pads a short row in silence and stops at a long one, so a block that has such a row, a doubtful one or
a loose quote is given back, to be taken row by row.
"""

from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from descentlab.tables.cells.text_column import Mask, Raw, TextColumn
from descentlab.tables.reading.lines import count
from descentlab.tables.reading.row_format import RowFormat
from descentlab.tables.reading.rows import ALIGNED, SPACES, split_rows

_NEWLINE, _SPACE, _QUOTE = b'\n "'
Lines = NDArray[np.int64]


class Block(NamedTuple):
    columns: list[Raw]
    lines: Lines  # Of each row, counted from 0 within the block.
    end: int = 0  # Of a regular block, the line after its last row.


def regular_block(data: bytes, lines: int, row_format: RowFormat) -> Block | None:
    separator = row_format.layout.separator
    if separator == ALIGNED or (
        separator == SPACES and any(mark.encode() in data for mark in "\u00a0\u3000#")
    ):
        return None
    if separator == SPACES:
        data = _single_spaced(data)
    if b'"' in data and _has_loose_quotes(data, separator):
        return None
    frame = _split(data, row_format, row_format.schema)
    if (
        frame is not None
        and row_format.mark != "."
        and b"." in data
        and _within(frame, ".") < count(data, ".")
    ):
        frame = None  # polars has taken a point for the decimal mark, but it might separate thousands.
    if frame is None:
        frame = _split(data, row_format, row_format.as_text)
    if frame is None:
        return None
    ends = np.arange(1, lines + 1)
    if frame.height != lines:
        ends = np.cumsum(sum(_texts(frame, "\n"), np.ones(frame.height, np.int64)))
    starts = np.append(0, ends[:-1])
    columns = [row_format.converted(series) for series in frame]
    if [isinstance(column, np.ndarray) for column in columns] != [
        kind == pl.Float64 for kind in row_format.types
    ]:
        return None
    kept = _filled_rows(data, separator, columns, starts, ends)
    if kept is None:
        return None
    if not kept.all():
        columns = [c[kept] if isinstance(c, np.ndarray) else c.filter(kept) for c in columns]
    return (
        None
        if row_format.doubtful(columns).any()
        else Block(columns, starts[kept], int(ends[kept].max(initial=0)))
    )


def _split(data: bytes, row_format: RowFormat, schema: dict[str, pl.DataType]) -> pl.DataFrame | None:
    typed = schema is row_format.schema
    try:
        return pl.read_csv(
            data,
            has_header=False,
            schema=schema,
            separator=row_format.layout.separator,
            decimal_comma=row_format.mark == ",",
            null_values=row_format.markers if typed and row_format.markers else None,
            missing_columns="insert" if data.startswith(b"\n") else "raise",
        )
    except pl.exceptions.PolarsError:
        return None


def _unquoted(data: bytes, mark: str) -> Mask:
    characters = np.frombuffer(data, np.uint8)
    found: Mask = characters == ord(mark)
    return found & ~np.logical_xor.accumulate(characters == _QUOTE) if b'"' in data else found


def _single_spaced(data: bytes) -> bytes:
    """One space between cells, and none at the ends of a line."""
    data = data.replace(b"\t", b" ")
    characters = np.frombuffer(data, np.uint8)
    spaces = _unquoted(data, " ")
    needless = spaces.copy()
    needless[1:] &= spaces[:-1] | (characters[:-1] == _NEWLINE)
    characters = characters[~needless] if needless.any() else characters
    last = np.append((characters[:-1] == _SPACE) & (characters[1:] == _NEWLINE), False)
    return (characters[~last] if last.any() else characters).tobytes()


def _has_loose_quotes(data: bytes, separator: str) -> bool:
    """Whether some quote is neither at the edge of a cell nor doubled inside one."""
    characters = np.frombuffer(data, np.uint8)
    quotes = np.flatnonzero(characters == _QUOTE)
    quotes[::2] -= 1
    quotes[1::2] += 1
    neighbours = characters.take(quotes)
    edges = (neighbours == ord(separator)) | (neighbours == _NEWLINE) | (neighbours == _QUOTE)
    return len(quotes) % 2 == 1 or not edges.all()


def _texts(frame: pl.DataFrame, mark: str) -> list[NDArray[np.int64]]:
    texts = (series for series in frame if series.dtype == pl.String)
    return [series.str.count_matches(mark, literal=True).fill_null(0).to_numpy() for series in texts]


def _within(frame: pl.DataFrame, mark: str) -> int:
    return sum(int(counts.sum()) for counts in _texts(frame, mark))


def _unfilled(column: Raw) -> Mask:
    if isinstance(column, np.ndarray):
        return np.isnan(column)
    cells = TextColumn(column.name, column)
    return (cells.texts == "").to_numpy().take(cells.index)


def _filled_rows(data: bytes, separator: str, columns: list[Raw], starts: Lines, ends: Lines) -> Mask | None:
    """Which rows have something written, if only NA. None if some row is short."""
    unfilled = _unfilled(columns[-1])
    if not unfilled.any():
        return ~unfilled
    for column in columns[:-1]:
        if unfilled.any():
            unfilled &= _unfilled(column)
    texts = []
    if unfilled.any():
        offsets = np.append(0, np.flatnonzero(np.frombuffer(data, np.uint8) == _NEWLINE) + 1)
        spans = zip(offsets[starts[unfilled]].tolist(), offsets[ends[unfilled]].tolist(), strict=True)
        texts = [data[start:end] for start, end in spans]
    # polars pads a short row in silence, so the separators are counted.
    expected = (len(starts) - texts.count(b"\n")) * (len(columns) - 1)
    if np.count_nonzero(_unquoted(data, separator)) != expected:
        return None
    written = {text: any(split_rows(text.decode(), separator)) for text in set(texts)}
    filled = ~unfilled
    filled[unfilled] = [written[text] for text in texts]
    return filled
