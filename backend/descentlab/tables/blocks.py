"""Splitting and converting a block of lines in one call. polars is told each type, and guesses nothing.

polars pads a short row in silence and stops at a long one, so a block that has such a row, a doubtful one or
a loose quote is given back, to be taken row by row.
"""

from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from descentlab.tables.plan import Plan
from descentlab.tables.rows import ALIGNED, SPACES

_NEWLINE, _SPACE, _QUOTE = b'\n "'


class Block(NamedTuple):
    columns: list[pl.Series]
    lines: NDArray[np.int64]  # Of each row, counted from 0 within the block.


def count(data: bytes, mark: str) -> int:
    return int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord(mark)))


def regular_block(data: bytes, lines: int, plan: Plan) -> Block | None:
    separator = plan.layout.separator
    if separator == ALIGNED or (
        separator == SPACES and any(mark.encode() in data for mark in "\u00a0\u3000#")
    ):
        return None
    if separator == SPACES:
        data = _single_spaced(data)
    if b'"' in data and _has_loose_quotes(data, separator):
        return None
    frame = _split(data, plan, plan.schema)
    if frame is not None and plan.mark != "." and b"." in data and _within(frame, ".") < count(data, "."):
        frame = None  # polars has taken a point for the decimal mark, but it might separate thousands.
    if frame is None:
        frame = _split(data, plan, plan.as_text)
    if frame is None:
        return None
    block_lines = np.arange(lines)
    if frame.height != lines:
        spans = 1 + sum(_texts(frame, "\n"), np.zeros(frame.height, np.int64))
        block_lines = np.cumsum(spans) - spans
    empty = _empty_rows(frame)
    if empty is not None:
        # polars pads a short row in silence, so the separators are counted.
        newlines = np.flatnonzero(np.frombuffer(data, np.uint8) == _NEWLINE)
        blank = (np.diff(newlines, prepend=-1) == 1)[block_lines]
        separators = np.count_nonzero(_unquoted(data, separator))
        if (empty != blank).any() or separators != np.count_nonzero(~blank) * (frame.width - 1):
            return None
        if blank.any():
            frame, block_lines = frame.filter(~blank), block_lines[~blank]
    columns = [plan.converted(series) for series in frame]
    if [series.dtype for series in columns] != plan.types or plan.doubtful(columns).any():
        return None
    # Gaps are filled here, on a worker's thread.
    filled = [s.fill_null(np.nan) if s.has_nulls() and s.dtype == pl.Float64 else s for s in columns]
    return Block(filled, block_lines)


def _split(data: bytes, plan: Plan, schema: dict[str, pl.DataType]) -> pl.DataFrame | None:
    typed = schema is plan.schema
    try:
        return pl.read_csv(
            data,
            has_header=False,
            schema=schema,
            separator=plan.layout.separator,
            decimal_comma=plan.mark == ",",
            null_values=plan.markers if typed and plan.markers else None,
            missing_columns="insert" if data.startswith(b"\n") else "raise",
        )
    except pl.exceptions.PolarsError:
        return None


def _unquoted(data: bytes, mark: str) -> NDArray[np.bool_]:
    characters = np.frombuffer(data, np.uint8)
    found: NDArray[np.bool_] = characters == ord(mark)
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
    neighbours = np.concatenate([characters[quotes[::2] - 1], characters[quotes[1::2] + 1]])
    edges = (neighbours == ord(separator)) | (neighbours == _NEWLINE) | (neighbours == _QUOTE)
    return len(quotes) % 2 == 1 or not edges.all()


def _texts(frame: pl.DataFrame, mark: str) -> list[NDArray[np.int64]]:
    texts = (series.cast(pl.String) for series in frame if series.dtype != pl.Float64)
    return [series.str.count_matches(mark, literal=True).fill_null(0).to_numpy() for series in texts]


def _within(frame: pl.DataFrame, mark: str) -> int:
    return sum(int(counts.sum()) for counts in _texts(frame, mark))


def _empty_rows(frame: pl.DataFrame) -> NDArray[np.bool_] | None:
    """Which rows have no cell filled, or None if the last cell of every row is."""
    empty = np.ones(frame.height, np.bool_)
    for position, series in enumerate(reversed(frame.get_columns())):
        unfilled = series.is_null()
        if series.dtype != pl.Float64:
            unfilled = unfilled | (series.cast(pl.String).str.strip_chars() == "")
        if not unfilled.any():
            return None if position == 0 else np.zeros(frame.height, np.bool_)
        empty &= unfilled.to_numpy()
        if not empty.any():
            break
    return empty
