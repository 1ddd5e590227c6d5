"""Sorting the rows below the header into data, what is skipped with a note, and what is ragged."""

import math
from collections.abc import Iterator
from itertools import compress, pairwise

import numpy as np
import polars as pl

from descentlab.messages.errors import InputError
from descentlab.runtime.lazy import cached_property
from descentlab.tables.cells.spellings import NUMBER, TEXT, date_format, spelling_of
from descentlab.tables.notes import Notes, excerpt, line_ranges
from descentlab.tables.reading.blocks import Block
from descentlab.tables.reading.lines import LONGEST_LINE
from descentlab.tables.reading.profile import REMARK, STATISTIC, TOTAL
from descentlab.tables.reading.row_format import RowFormat
from descentlab.tables.reading.rows import ALIGNED, SPACES, Row, split_rows

_MOST_SKIPPED = 50_000  # Beyond this, a file in which most lines are skipped is no table.
_KEPT = (None, "short_rows", "long_rows")


class Sorter:
    def __init__(self, row_format: RowFormat, notes: Notes) -> None:
        self.row_format = row_format
        self.layout = layout = row_format.layout
        self.profile = layout.profile
        self.notes = notes
        self.ended = False  # Another table has begun.
        self._apart = False  # No data has come since the last empty row.
        self._next_line = math.inf
        self._skipped = 0
        self._open: tuple[Row, str] | None = (
            None  # A row that the last block cut inside quotes, and its text.
        )
        # Double spacing sets nothing apart.
        self._gaps_matter = any(upper.line + upper.lines == row.line for upper, row in pairwise(layout.rows))

    def passed(self, next_line: int) -> None:
        """Rows of data went by without sorting, up to that line."""
        self._apart, self._next_line = False, next_line

    @property
    def in_quotes(self) -> bool:
        return self._open is not None

    def finish(self) -> None:
        if self._open and not self.ended:
            self._open[0].check_quotes()

    def block(self, text: str, line: int) -> Block:
        """The rows of data in `text`, which starts at `line`."""
        rows = self._whole_rows(text, line)
        width = self.profile.width
        cells = (
            zip(*((row.cells + [""] * width)[:width] for row in rows), strict=True) if rows else [()] * width
        )
        columns = [pl.Series(str(index), column, pl.String) for index, column in enumerate(cells)]
        kept = np.zeros(len(rows), np.bool_)
        kept[list(self._data(rows, self.row_format.doubtful([*columns]).tolist()))] = True
        return Block(
            [self.row_format.converted(series.filter(kept)) for series in columns],
            np.array([row.line - line for row in compress(rows, kept)], np.int64),
        )

    def _whole_rows(self, text: str, line: int) -> list[Row]:
        """A last row whose quote is still open waits for the next block."""
        if self._open:
            text, line, self._open = self._open[1] + text, self._open[0].line, None
        rows = list(split_rows(text, self.layout.separator, line))
        if rows and rows[-1].unclosed and rows[-1].line + rows[-1].lines == line + text.count("\n"):
            rest = text.split("\n", rows[-1].line - line)[-1]
            if len(rest) < LONGEST_LINE:
                self._open = rows.pop(), rest
        return rows

    def _data(self, rows: list[Row], doubtful: list[bool]) -> Iterator[int]:
        ragged = list[Row]()
        for index, row in enumerate(rows):
            if ragged and row.unclosed:
                break
            row.check_quotes()
            self._apart = self._apart or (self._gaps_matter and row.line > self._next_line)
            self._next_line = row.line + row.lines
            fate = self._fate(row) if doubtful[index] or len(row.cells) != self.profile.width else None
            if fate == "ragged":
                ragged.append(row)
                continue
            if fate:
                self.notes.on_line(
                    fate, row.line, row.cells[self.profile.width :] if fate == "long_rows" else row.cells
                )
            self._skipped += fate not in _KEPT
            if self._skipped > max(_MOST_SKIPPED, 0.8 * row.line):
                raise InputError("reading.not_a_table", ("file",))
            if fate == "second_table":
                self.ended = True
                break
            if fate in _KEPT:
                self._apart = False
                yield index
        if ragged:
            raise self.ragged(ragged)

    def ragged(self, rows: list[Row]) -> InputError:
        first = rows[0]
        return InputError(
            "reading.ragged",
            ("file",),
            line=first.line,
            found=first.extent if first.extent > self.profile.width else len(first.cells),
            expected=self.profile.extent,
            text=excerpt(self.layout.separator.join(first.cells)),
            lines=line_ranges([row.line for row in rows]),
        )

    def _fate(self, row: Row) -> str | None:
        """None for data, "ragged", or the key of a note."""
        profile, header = self.profile, self.layout.header
        if header and row.filled == header.filled:
            return None if row.values and profile.is_data(row) else "repeated_header"
        if profile.is_comment(row):
            return "comments"
        if row.is_rule:
            return "remarks"
        if self._apart and self._begins_table(row):
            return "second_table"
        label = row.filled[0]
        position = row.cells.index(label)
        misplaced = position in profile.typed and row.sorts[position] == TEXT
        summary = TOTAL.fullmatch(label) or STATISTIC.fullmatch(label)
        if summary and row.values and (misplaced or not profile.spans(row)):
            return "totals"
        agreement = profile.agreement(row)
        remark = REMARK.match(" ".join(row.filled[:2]) if self.layout.separator == SPACES else label)
        if profile.spans(row):
            if remark:
                return "remarks" if misplaced or agreement.clashes > agreement.matches else None
            wordy = len(row.filled) == 1 or self._apart
            return "remarks" if misplaced and wordy and profile.extent > 1 else None
        if self._lacks_only_text(row) and agreement.matches and not agreement.clashes:
            return "short_rows"
        if self._adds_only_text(row) and agreement.matches and not agreement.clashes:
            return "long_rows"
        if remark or (misplaced and agreement.matches <= agreement.clashes):
            return "remarks"
        # A row with a value for every column is data, whatever has split it wrongly.
        wordy = 2 * row.values <= len(row.filled) and (
            row.values < len(profile.typed) or len(row.filled) == 1
        )
        unlike = self._apart or not row.values or (self.layout.separator == SPACES and not agreement.matches)
        return "remarks" if wordy and unlike else "ragged"

    def _begins_table(self, row: Row) -> bool:
        if row.values or len(set(row.filled)) < 2 or REMARK.match(row.filled[0]):
            return False
        return (len(self.profile.typed) > 1 and self.profile.is_heading(row)) or self._heads_other_width(row)

    def _heads_other_width(self, row: Row) -> bool:
        """The sample shows a row of values as wide as this row of words right below it."""
        below = next((other for other in self.layout.rows if other.line == row.line + 1), row)
        return below.values > 0 and len(below.cells) == len(row.cells) and not self.profile.spans(below)

    def _lacks_only_text(self, row: Row) -> bool:
        """People leave off an empty last cell such as a remark. Where a number is absent, it could be any."""
        numbers = [index for index, sort in self.profile.typed.items() if sort == NUMBER]
        short = self.profile.width // 2 <= len(
            row.cells
        ) < self.profile.extent and self.layout.separator not in (SPACES, ALIGNED)
        return short and bool(numbers) and len(row.cells) > max(self.profile.typed)

    def _adds_only_text(self, row: Row) -> bool:
        """Such as "Provisional" after the last cell, unless it could be the second half of that cell."""
        last = self.profile.width - 1
        extra = [cell for cell in row.cells[last + 1 :] if cell]
        if not extra or spelling_of(extra[0]) or date_format(extra[0]):
            return False
        return last in self.profile.typed or row.cells[last] in self._last_cells

    @cached_property
    def _last_cells(self) -> set[str]:
        return {"", *(row.cells[-1] for row in self.layout.data if len(row.cells) == self.profile.width)}
