"""Reading the rows below the header into columns, a block at a time so that memory stays small."""

import io
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from itertools import islice
from statistics import fmean
from typing import BinaryIO

import numpy as np
import polars as pl
from numpy.typing import NDArray

from descentlab.runtime.limits import MEGABYTE, limits
from descentlab.tables.cells.text_column import Floats, Mask, Raw
from descentlab.tables.notes import Notes
from descentlab.tables.reading.blocks import Block, regular_block
from descentlab.tables.reading.decoding import opened_text
from descentlab.tables.reading.lines import count, read_lines
from descentlab.tables.reading.row_format import RowFormat
from descentlab.tables.reading.single_quotes import double_quoted
from descentlab.tables.reading.sorting import Sorter
from descentlab.tables.size import check_size

BLOCK_SIZE = 2 * MEGABYTE
_AHEAD = 2  # Blocks that polars splits while the last is taken in and the next is read.


@dataclass
class Body:
    columns: list[Raw]
    lines: NDArray[np.int64]  # Where each row is in the file.

    def rows(self, chosen: slice | Mask) -> "Body":
        def of(column: Raw) -> Raw:
            return (
                column.filter(chosen)
                if isinstance(column, pl.Series) and not isinstance(chosen, slice)
                else column[chosen]
            )

        return Body(list(map(of, self.columns)), self.lines[chosen])


class _Numbers:
    """A column that is filled block by block. Room that is never filled takes no memory."""

    def __init__(self, room: Floats) -> None:
        self._room = room
        self._count = 0

    def append(self, values: Floats) -> None:
        end = self._count + len(values)
        if end > len(self._room):
            filled, self._room = self.values, np.empty(2 * end)
            self._room[: self._count] = filled
        self._room[self._count : end] = values
        self._count = end

    @property
    def values(self) -> Floats:
        return self._room[: self._count]


def read_body(
    file: BinaryIO, encoding: str, row_format: RowFormat, notes: Notes, pause: Callable[[], None]
) -> Body:
    size = file.seek(0, io.SEEK_END)
    lengths = [len(",".join(row.cells)) + 1 for row in row_format.layout.data]
    expected = min(
        int(1.1 * size / max(fmean(lengths or [size]), 2 * len(row_format.types))), limits().max_rows
    )
    while True:
        bare = [index for index, kind in enumerate(row_format.types) if kind == pl.Float64]
        # One allocation gets large pages from the system, which are far quicker to touch.
        numbers = dict(zip(bare, map(_Numbers, np.empty((len(bare), expected))), strict=True))
        texts: dict[int, list[pl.Series]] = {i: [] for i in range(len(row_format.types)) if i not in numbers}
        lines, rows, misjudged = [], 0, set()
        for first_line, block in _blocks(file, encoding, row_format, notes):
            pause()
            rows += len(block.lines)
            check_size(rows=rows)
            lines.append(first_line + block.lines)
            for index, column in enumerate(block.columns):
                if isinstance(column, np.ndarray):
                    numbers[index].append(column)
                elif index in texts:
                    texts[index].append(column)
                else:
                    misjudged.add(index)
        if not misjudged:
            break
        row_format = replace(
            row_format, types=[pl.String() if i in misjudged else t for i, t in enumerate(row_format.types)]
        )
    if not rows:
        return Body([], np.zeros(0, np.int64))
    columns: list[Raw] = [
        numbers[index].values if index in numbers else pl.concat(texts[index], rechunk=False)
        for index in range(len(row_format.types))
    ]
    return Body(columns, np.concatenate(lines))


def _blocks(
    file: BinaryIO, encoding: str, row_format: RowFormat, notes: Notes
) -> Iterator[tuple[int, Block]]:
    layout, sorter = row_format.layout, Sorter(row_format, notes)
    if layout.misfit:
        raise sorter.ragged([layout.misfit])
    if layout.start >= len(layout.rows):
        return
    line = layout.rows[layout.start].line
    with opened_text(file, encoding) as text, ThreadPoolExecutor(_AHEAD) as pool:
        for _ in range(line - 1):
            text.readline()
        pieces: Iterator[bytes] = iter(lambda: read_lines(text, BLOCK_SIZE), b"")
        if layout.single_quotes:
            pieces = (
                double_quoted(p.decode(), layout.separator).encode() if b"'" in p else p for p in pieces
            )
        splits = (pool.submit(_split, piece, row_format) for piece in pieces)
        ahead = deque(islice(splits, _AHEAD))
        while ahead and not sorter.ended:
            split = ahead.popleft()
            ahead.extend(islice(splits, 1))
            for part, lines, block in split.result():
                if sorter.ended:
                    return
                if block is None or sorter.in_quotes:
                    block = sorter.block(part.decode(), line)
                elif len(block.lines):
                    sorter.passed(line + block.end)
                yield line, block
                line += lines
            check_size(rows=line // 4)  # Empty lines and comments take time too.
    sorter.finish()


def _split(data: bytes, row_format: RowFormat, whole: bool = True) -> list[tuple[bytes, int, Block | None]]:
    """Parts of the text, each with its number of lines and, if it is regular, its columns."""
    lines = count(data, "\n")
    # Spreadsheets export up to a million empty rows below the data.
    if not data.lstrip(b" \t\n" + row_format.layout.separator.encode()):
        return [(data, lines, Block([], np.arange(0)))]
    block = regular_block(data, lines, row_format)
    if block or not whole or (lines < 1_000 and len(data) > MEGABYTE):
        return [(data, lines, block)]
    # One odd line shouldn't send all its neighbours the slow way.
    text = io.BytesIO(data)
    parts = iter(lambda: read_lines(text, BLOCK_SIZE // 16), b"")
    return [split for part in parts for split in _split(part, row_format, whole=False)]
