"""Reading the rows below the header into columns, a block at a time so that memory stays small."""

import io
from collections import Counter, deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from itertools import islice
from statistics import fmean
from typing import TextIO

import numpy as np
import polars as pl
from numpy.typing import NDArray

from descentlab.limits import MEGABYTE, limits
from descentlab.tables.blocks import Block, Plan, count, regular_block
from descentlab.tables.cells import Floats, Setting
from descentlab.tables.decoding import read_lines
from descentlab.tables.header import Layout
from descentlab.tables.kinds import Raw
from descentlab.tables.numbers import bare_numbers, proven_marks
from descentlab.tables.rows import SPACES, split_rows
from descentlab.tables.size import check_size
from descentlab.tables.sorting import Sorter
from descentlab.tables.spellings import MISSING, spelling_of

BLOCK_SIZE = 2 * MEGABYTE
FIRST_BLOCK_SIZE = 1 << 14
_AHEAD = 2  # Blocks that polars splits while the last is taken in and the next is read.


@dataclass
class Body:
    columns: list[Raw]
    lines: NDArray[np.int64]  # Where each row is in the file.


def plan_for(layout: Layout, setting: Setting) -> Plan:
    """What the sample suggests. A column that later proves it wrong is read again."""
    profile = layout.profile
    rows = [row.cells for row in layout.data if profile.spans(row) and profile.is_data(row)]
    columns = [[cells[index] for cells in rows if index < len(cells)] for index in range(profile.width)]
    for index in profile.typed:
        setting.marks |= proven_marks(map(spelling_of, columns[index]))
    mark = setting.decimal or (min(setting.marks) if len(setting.marks) == 1 else "")
    if not mark and not setting.marks and layout.separator in (",", SPACES):
        mark = "."

    types: list[pl.DataType] = []
    markers = {}
    for index, cells in enumerate(columns):
        numeric = index in profile.typed or not any(cells)
        if numeric and bare_numbers(pl.Series(cells, dtype=pl.String), mark) is not None:
            types.append(pl.Float64())
            if spellings := Counter(cell for cell in cells if cell and cell in MISSING):
                markers[index] = spellings.most_common(1)[0][0]
        else:
            repetitive = 2 * len(set(cells)) <= len(cells)
            types.append(pl.Categorical(pl.Categories.random()) if repetitive else pl.String())
    return Plan(layout.separator, types, mark, markers, layout.header.cells[0] if layout.header else "")


class _Numbers:
    """A column that is filled block by block. Room that is never filled takes no memory."""

    def __init__(self, expected: int) -> None:
        self._room = np.empty(expected)
        self._count = 0

    def append(self, series: pl.Series) -> None:
        end = self._count + len(series)
        if end > len(self._room):
            filled, self._room = self.values, np.empty(2 * end)
            self._room[: self._count] = filled
        self._room[self._count : end] = series.to_numpy()
        self._count = end

    @property
    def values(self) -> Floats:
        return self._room[: self._count]


def read_body(
    text: TextIO, size: int, layout: Layout, plan: Plan, setting: Setting, pause: Callable[[], None]
) -> Body:
    """`size` is the file's, in bytes."""
    lengths = [len(",".join(row.cells)) + 1 for row in layout.data]
    expected = min(int(1.1 * size / max(fmean(lengths or [size]), 2 * len(plan.types))), limits().max_rows)
    while True:
        text.seek(0)
        numbers = {i: _Numbers(expected) for i, kind in enumerate(plan.types) if kind == pl.Float64}
        texts: dict[int, list[pl.Series]] = {i: [] for i in range(len(plan.types)) if i not in numbers}
        lines, rows, misjudged = [], 0, set()
        for first_line, block in _blocks(text, layout, plan, setting):
            pause()
            rows += len(block.lines)
            check_size(rows=rows)
            lines.append(first_line + block.lines)
            for index, series in enumerate(block.columns):
                if index in texts:
                    texts[index].append(series)
                elif series.dtype == pl.Float64:
                    numbers[index].append(series)
                else:
                    misjudged.add(index)
        if not misjudged:
            break
        plan = replace(plan, types=[pl.String() if i in misjudged else t for i, t in enumerate(plan.types)])
    if not rows:
        return Body([], np.zeros(0, np.int64))
    columns: list[Raw] = [
        numbers[index].values if index in numbers else pl.concat(texts[index], rechunk=False)
        for index in range(len(plan.types))
    ]
    return Body(columns, np.concatenate(lines))


def _blocks(text: TextIO, layout: Layout, plan: Plan, setting: Setting) -> Iterator[tuple[int, Block]]:
    sorter = Sorter(layout, setting.notes)
    if layout.misfit:
        raise sorter.ragged([layout.misfit])
    if layout.start >= len(layout.rows):
        return
    line = layout.rows[layout.start].line
    for _ in range(line - 1):
        text.readline()
    # The first block, which is all of a small file, gets the rules in full.
    first = read_lines(text, FIRST_BLOCK_SIZE)
    yield line, _sorted_block(first, line, sorter, plan)
    line += first.count("\n")
    with ThreadPoolExecutor(_AHEAD) as pool:
        pieces = iter(lambda: read_lines(text, BLOCK_SIZE), "")
        splits = (pool.submit(_split, piece, plan) for piece in pieces)
        ahead = deque(islice(splits, _AHEAD))
        while ahead and not sorter.ended:
            split = ahead.popleft()
            ahead.extend(islice(splits, 1))
            for part, lines, block in split.result():
                if sorter.ended:
                    return
                if block is None:
                    block = _sorted_block(part, line, sorter, plan)
                elif len(block.lines):
                    sorter.passed(line + int(block.lines[-1]))
                yield line, block
                line += lines
            check_size(rows=line // 4)  # Empty lines and comments take time too.


def _split(piece: str, plan: Plan, whole: bool = True) -> list[tuple[str, int, Block | None]]:
    """Parts of the piece, each with its number of lines and, if it is regular, its columns."""
    data = piece.encode()
    lines = count(data, "\n")
    # Spreadsheets export up to a million empty rows below the data.
    if not data.lstrip(b" \t\n" + plan.separator.encode()):
        return [("", lines, Block([], np.arange(0)))]
    block = regular_block(data, lines, plan)
    if block or not whole or (lines < 1_000 and len(data) > MEGABYTE):
        return [(piece, lines, block)]
    # One odd line shouldn't send all its neighbours the slow way.
    text = io.StringIO(piece)
    parts = iter(lambda: read_lines(text, BLOCK_SIZE // 16), "")
    return [split for part in parts for split in _split(part, plan, whole=False)]


def _sorted_block(piece: str, line: int, sorter: Sorter, plan: Plan) -> Block:
    rows = list(sorter.data(split_rows(piece, plan.separator, line)))
    cells = zip(*(row.cells for row in rows), strict=True) if rows else [()] * len(plan.types)
    columns = [
        plan.converted(pl.Series(name, column, pl.String))
        for name, column in zip(plan.schema, cells, strict=True)
    ]
    return Block(columns, np.array([row.line - line for row in rows], np.int64))
