"""Totals and footnotes that have the form of data, and show themselves only against the whole table."""

import numpy as np
import polars as pl

from descentlab.tables.cells.spellings import TEXT, sort_of, spelling_of
from descentlab.tables.notes import Notes
from descentlab.tables.reading.body import Body
from descentlab.tables.reading.profile import REMARK, STATISTIC, TOTAL

_LONGEST_FOOTER = 200


def trim_edges(body: Body, notes: Notes) -> Body:
    first, end = 0, len(body.lines)
    if len(body.columns) < 2:
        return body
    apart = _start_of_last_paragraph(body)
    while end > max(2, len(body.lines) - _LONGEST_FOOTER):
        key = _fate(body, end - 1, slice(0, end - 1), end > apart or _follows_summary(body, end - 1))
        if key is None:
            break
        end -= 1
        notes.on_line(key, int(body.lines[end]), _cells(body, end))
    # Korean statistics put the total first.
    if end > 3 and _labels(body, 0) and _fate(body, 0, slice(1, end), False) == "totals":
        notes.on_line("totals", int(body.lines[0]), _cells(body, 0))
        first = 1
    return Body([column[first:end] for column in body.columns], body.lines[first:end])


def _start_of_last_paragraph(body: Body) -> int:
    """The first of the few rows that an empty row sets apart at the end, or the number of rows."""
    steps = np.diff(body.lines[-_LONGEST_FOOTER:])
    gaps = np.flatnonzero(steps > min(steps, default=1))
    last = len(steps) - gaps[0] if len(gaps) else 0
    return len(body.lines) - (int(last) if 2 * last <= len(body.lines) else 0)


def _labels(body: Body, row: int) -> list[tuple[pl.Series, str]]:
    cells = [
        (column, (column[row] or "").strip()) for column in body.columns if isinstance(column, pl.Series)
    ]
    return [(column, text) for column, text in cells if text]


def _cells(body: Body, row: int) -> list[str]:
    cells = [column[row] for column in body.columns]
    return [
        cell if isinstance(cell, str) else f"{cell:.12g}"
        for cell in cells
        if cell is not None and cell == cell
    ]


def _is_summary_word(text: str) -> bool:
    return bool(TOTAL.fullmatch(text) or STATISTIC.fullmatch(text))


def _follows_summary(body: Body, row: int) -> bool:
    """Whether a neighbour is labelled as a summary too: "Max" alone may be a person, but not beside "Min"."""
    neighbours = [other for other in (row - 1, row + 1) if other < len(body.lines)]
    return any(_is_summary_word(text) for other in neighbours for _, text in _labels(body, other)[:1])


def _fate(body: Body, row: int, others: slice, apart: bool) -> str | None:
    labels = _labels(body, row)
    numbers = [
        column for column in body.columns if isinstance(column, np.ndarray) and not np.isnan(column[row])
    ]
    if labels and not numbers and len(labels) == 1 and labels[0][0] is _first_text(body):
        text = labels[0][1]
        is_value = spelling_of(text) or sort_of(text) != TEXT
        if not is_value and (apart or REMARK.match(text) or len(text.split()) > 5):
            return "remarks"
    for column, text in labels[:2]:
        if _is_summary_word(text) and not (column[others].cast(pl.String).str.strip_chars() == text).any():
            summed = any(_sums_up(values, row, others, mean=True) for values in numbers)
            return "totals" if TOTAL.fullmatch(text) or apart or summed else None
    if labels or not numbers:
        return None
    # Without a label it takes two sums, or one beside an empty cell, to rule out chance.
    unlabelled = len(numbers) < len(body.columns)
    return (
        "totals"
        if (unlabelled or (len(numbers) > 1 and others.stop > 6))
        and all(_sums_up(values, row, others) for values in numbers)
        else None
    )


def _first_text(body: Body) -> pl.Series:
    return next(column for column in body.columns if isinstance(column, pl.Series))


def _sums_up(values: np.ndarray, row: int, others: slice, mean: bool = False) -> bool:
    rest = values[others]
    rest = rest[np.isfinite(rest)]
    if np.count_nonzero(rest) < 3:
        return False
    with np.errstate(all="ignore"):
        return bool(
            np.isclose(values[row], rest.sum(), 1e-4, 0)
            or (mean and np.isclose(values[row], rest.mean(), 5e-3, 0))
        )
