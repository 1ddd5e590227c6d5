"""What a table's cells show by themselves, whichever file they came from."""

from itertools import pairwise

import numpy as np

from descentlab.tables.cells.spellings import date_format
from descentlab.tables.notes import Notes, excerpt
from descentlab.tables.table import Column, Note, Table

_SAMPLE = 2_000
_FIRST_CELLS = 200
_FENCE = 3  # Tukey's "far out", in interquartile ranges.
_MOST_FAR_VALUES = 4  # More are a second group of measurements, and no codes.
_USUAL_CODES = (-999.0, -9999.0, -99999.0, -99.9, -99.99, -999.9, -999.99, -9999.9)


def notes_of(table: Table) -> list[Note]:
    """Those on how its file was read, and then those on its cells."""
    notes = Notes()
    for name, column in table.columns.items():
        if text := ambiguous_date(column):
            notes.add("ambiguous_date", column=excerpt(name), text=text)
    for name, values in far_values(table).items():
        for value in values:
            notes.on_column("far_value", name, value=value)
    return [*table.notes, *notes.all()]


def ambiguous_date(column: Column) -> str | None:
    """An example, if the column is text because either the day or the month could come first."""
    texts = [str(cell) for cell in column.cells(_FIRST_CELLS) if cell] if column.kind == "text" else []
    dates = [text for text in texts if "{" in (date_format(text) or "")]
    if 2 * len(dates) <= len(texts):
        return None
    return next((text for text in dates if text[:2] != text[3:5]), dates[0])  # 01/01 would show nothing.


def far_values(table: Table) -> dict[str, list[float]]:
    """By column, the numbers that probably stand for "missing", such as -200 among temperatures."""
    if "far_values" not in table.derived:
        numbers = (column for column in table.columns.values() if column.kind == "number")
        table.derived["far_values"] = {c.name: found for c in numbers if (found := _far_values(c))}
    return table.derived["far_values"]


def _far_values(column: Column) -> list[float]:
    """Values that repeat, or are a usual code, and lie beyond a gap of half the range of all the others."""
    values = column.values
    sample = np.unique(values[:: column.rows // _SAMPLE + 1])
    sample = sample[~np.isnan(sample)].tolist()
    if len(sample) < 3:
        return [value for value in sample[:1] if value in _USUAL_CODES]
    # Quartiles of the distinct values, which a code doesn't move however many rows have it.
    lower, upper = sample[len(sample) // 4], sample[-1 - len(sample) // 4]
    if len(sample) == 3:
        lower, upper = min(pairwise(sample), key=lambda pair: pair[1] - pair[0])
    reach = _FENCE * (upper - lower)
    outside = (values < lower - reach) | (values > upper + reach)
    outliers, counts = np.unique(values[outside], return_counts=True)
    suspects = outliers[(counts > 1) | np.isin(outliers, _USUAL_CODES)]
    if not len(suspects):
        return []
    others = values[~np.isin(values, suspects)]
    low, high = float(np.nanmin(others)), float(np.nanmax(others))
    far = [value for value in suspects.tolist() if max(low - value, value - high) > (high - low) / 2]
    steps = np.diff(np.log(sample)) if sample[0] > 0 else None
    if len(far) > _MOST_FAR_VALUES or (steps is not None and np.allclose(steps, steps[0], rtol=0.5)):
        return []  # Doses such as 1, 10, 100 are evenly spaced on a log scale.
    return far
