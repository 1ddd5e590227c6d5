"""What the start of a file promises about its columns, and which rows break that promise."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import polars as pl

from descentlab.runtime.lazy import cached_property
from descentlab.tables.cells.numbers import bare_numbers, proven_marks
from descentlab.tables.cells.spellings import MISSING, TEXT, sort_of, spelling_of
from descentlab.tables.cells.text_column import (
    Conventions,
    Floats,
    Mask,
    Raw,
    TextColumn,
    shapes_of,
    text_type,
)
from descentlab.tables.reading.header import FileLayout
from descentlab.tables.reading.profile import REMARK, STATISTIC, TOTAL
from descentlab.tables.reading.rows import COMMENT_MARKS, SPACES

_MARK = "(?:" + "|".join(COMMENT_MARKS) + ")"
_RULE = "[-:]--|===|___|───"


@dataclass(frozen=True)
class RowFormat:
    """Float64 is for bare numbers. Text waits, as String or Categorical, for the rules in `kinds`."""

    layout: FileLayout
    types: list[pl.DataType]
    mark: str  # The decimal mark of bare numbers. While it is unknown, empty: only whole ones are bare.
    markers: dict[str, str]  # By column, the usual spelling of a missing number.

    @cached_property
    def schema(self) -> dict[str, pl.DataType]:
        """For splitting. Labels are numbered afterwards, which is quicker than while they are split."""
        return {str(i): kind if kind == pl.Float64 else pl.String() for i, kind in enumerate(self.types)}

    @cached_property
    def as_text(self) -> dict[str, pl.DataType]:
        return dict.fromkeys(self.schema, pl.String())

    def converted(self, series: pl.Series) -> Raw:
        """In the expected type, but still text if bare numbers were expected and some cell is none."""
        kind = self.types[int(series.name)]
        if kind != pl.Float64:
            return series if series.dtype == kind else series.cast(kind)
        numbers = series.to_numpy() if series.dtype == kind else bare_numbers(series, self.mark)
        return series if numbers is None else numbers

    def doubtful(self, columns: list[Raw]) -> Mask:
        """A row with a cell for each column is data, unless it starts oddly or its first value is a word.

        This is the only test, wherever the row lies. The rules in `sorting` decide on those that fail it.
        """
        first = _trimmed(columns[0])
        doubtful = self._start_oddly(first)
        undecided = ~doubtful
        for index in self.layout.profile.typed:
            if not undecided.any():
                break
            present, words = self._present_and_words(_trimmed(columns[index]) if index else first)
            doubtful |= undecided & words
            undecided &= ~present
        return doubtful

    def _present_and_words(self, column: Floats | TextColumn) -> tuple[Mask, Mask]:
        if isinstance(column, np.ndarray):
            return np.isfinite(column), np.zeros(len(column), np.bool_)
        present = ~column.texts.is_in(self._gaps).to_numpy()
        words = present & ~column.texts.str.contains(r"^[-+$]?[0-9](?:.*[0-9])?$").to_numpy()
        if words.any():
            shapes, shape_of = shapes_of(column.texts.filter(words))
            words[words] = np.array([sort_of(shape) == TEXT for shape in shapes])[shape_of]
        return present.take(column.index), words.take(column.index)

    @cached_property
    def _gaps(self) -> list[str]:
        """With the file's own ways to write "missing": words that keep coming among the numbers."""
        profile, names = self.layout.profile, self.layout.names
        rows = (row for row in self.layout.data if row.values and profile.spans(row))
        words = Counter(row.cells[i] for row in rows for i in profile.typed if row.sorts[i : i + 1] == TEXT)
        usual = (word for word, times in words.items() if times > 2 and word not in names)
        return [
            *MISSING,
            *(w for w in usual if not any(kind.match(w) for kind in (TOTAL, STATISTIC, REMARK))),
        ]

    def _start_oddly(self, first: Floats | TextColumn) -> Mask:
        """As a comment, a rule or the header does."""
        if isinstance(first, np.ndarray):
            return np.zeros(len(first), np.bool_)
        texts, header = first.texts, self.layout.header
        mark = _MARK + "(?: |$)" if self.layout.profile.marks_are_data else _MARK
        odd = texts.str.contains(f"^(?:{mark}|{_RULE})")
        if header and header.cells[0] and sort_of(header.cells[0]) == TEXT:
            odd |= texts == header.cells[0]
        return (odd & ~texts.is_in(list(MISSING)) if odd.any() else odd).to_numpy().take(first.index)


def _trimmed(column: Raw) -> Floats | TextColumn:
    return column if isinstance(column, np.ndarray) else TextColumn(column.name, column)


def row_format_of(layout: FileLayout, conventions: Conventions) -> RowFormat:
    """What the sample suggests. A column that later proves it wrong is read again."""
    profile = layout.profile
    rows = [row.cells for row in layout.data if profile.spans(row) and profile.is_data(row)]
    columns = [[cells[index] for cells in rows if index < len(cells)] for index in range(profile.width)]
    typed = pl.Series([cell for index in profile.typed for cell in columns[index]], dtype=pl.String)
    conventions.marks |= proven_marks(map(spelling_of, shapes_of(typed)[0]))
    mark = conventions.decimal or (min(conventions.marks) if len(conventions.marks) == 1 else "")
    if not mark and not conventions.marks and layout.separator in (",", SPACES):
        mark = "."

    types: list[pl.DataType] = []
    markers = {}
    for index, cells in enumerate(columns):
        numeric = index in profile.typed or not any(cells)
        if numeric and bare_numbers(pl.Series(cells, dtype=pl.String), mark) is not None:
            types.append(pl.Float64())
            if spellings := Counter(cell for cell in cells if cell and cell in MISSING):
                markers[str(index)] = spellings.most_common(1)[0][0]
        else:
            types.append(text_type(cells))
    return RowFormat(layout, types, mark, markers)
