"""A file's rows with every cell as it was written, for ids and answers that must not become numbers.

Nothing is skipped, so the caller, who knows what to look for, finds the header and chooses among the grids.
"""

import io
from collections import Counter
from dataclasses import dataclass, field

from descentlab.messages.errors import InputError
from descentlab.runtime.lazy import cached_property
from descentlab.tables.notes import Notes
from descentlab.tables.reading.decoding import detected_encoding, opened_text, text_encoding
from descentlab.tables.reading.lines import read_lines
from descentlab.tables.reading.reader import is_workbook
from descentlab.tables.reading.rows import UNSPLIT, Row, split_rows
from descentlab.tables.reading.separators import without_declaration
from descentlab.tables.table import Note, Reading

_SEPARATORS = "\t;|,"  # The rarer inside cells, the earlier.


@dataclass
class Grid:
    rows: list[Row]
    separator: str
    sheet: str | None = None
    notes: list[Note] = field(default_factory=list)

    @cached_property
    def width(self) -> int:
        """The usual number of cells in a row."""
        counts = Counter(len(row.cells) for row in self.rows)
        return max(counts, key=lambda width: (counts[width], width))


def cell(row: Row, column: int | None) -> str:
    return row.cells[column] if column is not None and column < len(row.cells) else ""


def _grid(text: str, separator: str, sheet: str | None = None) -> Grid:
    return Grid([row for row in split_rows(text, separator) if not row.is_rule], separator, sheet)


def _regular_rows(grid: Grid) -> float:
    """One column wins where no separator splits half of the rows alike."""
    if grid.separator == UNSPLIT:
        return len(grid.rows) / 2 - 0.1
    return sum(len(row.cells) == grid.width > 1 for row in grid.rows)


def _sheets(file: io.BytesIO, choice: str | None) -> list[Grid]:
    from descentlab.tables.reading.workbook import Workbook  # Only workbooks pay for importing openpyxl.

    book, grids = Workbook(file, lambda: None), []
    for name in book.candidates(choice):
        notes = Notes()
        grids.append(_grid(book.text(name, ".", notes, lambda: None).getvalue().decode(), "\t", name))
        grids[-1].notes = notes.all()
    return [grid for grid in grids if grid.rows]


def _splittings(file: io.BytesIO, reading: Reading) -> list[Grid]:
    with opened_text(file, text_encoding(reading.encoding or detected_encoding(file))) as stream:
        text = b"".join(iter(lambda: read_lines(stream, 1 << 20), b"")).decode()
    text, declared = without_declaration(text, reading.separator)
    known = reading.separator or (declared[1] if declared else None)
    separators = [known] if known else [*(mark for mark in _SEPARATORS if mark in text), UNSPLIT]
    grids = [_grid(text, separator) for separator in separators]
    return sorted((grid for grid in grids if grid.rows), key=_regular_rows, reverse=True)


def read_grids(content: bytes, reading: Reading) -> list[Grid]:
    """A workbook's sheets in their order, or a text under each separator, the most regular first."""
    file = io.BytesIO(content)
    grids = _sheets(file, reading.sheet) if is_workbook(file) else _splittings(file, reading)
    if not grids:
        raise InputError("reading.empty", ("file",))
    return grids
