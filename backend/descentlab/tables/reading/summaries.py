"""Totals and footnotes that have the form of data, and show themselves only against the whole table."""

import re

import numpy as np
import polars as pl

from descentlab.tables.cells.spellings import NUMBER, TEXT, sort_of, spelling_of
from descentlab.tables.cells.text_column import Mask, TextColumn
from descentlab.tables.notes import Notes
from descentlab.tables.reading.body import Body
from descentlab.tables.reading.profile import REMARK, STATISTIC, TOTAL, Profile
from descentlab.tables.reading.sums import sums_at

_LONGEST_FOOTER = 200
_LABEL_COLUMNS = 3
_MOST_SUBTOTALS = 50_000
_SUMMING = "total|sum|average|count|max|min|ergebnis|summe|요약|합계|소계|평균|集計"
_SUBTOTAL = re.compile(
    rf"(.+?)[ :–-]+(?:sub-?)?(?:{_SUMMING}):?|(?:sub-?)?(?:{_SUMMING})(?: for| of)?[ :–-]+(.+)", re.IGNORECASE
)
_BARE_SUBTOTAL = re.compile(r"sub[- ]?total:?|zwischensumme|소 ?계|小計", re.IGNORECASE)
_GRAND = re.compile(rf"grand (?:{_SUMMING})|total général|gesamtergebnis|총합계|전체 평균", re.IGNORECASE)


def without_summaries(body: Body, profile: Profile, notes: Notes) -> Body:
    if len(body.columns) < 2:
        return body
    numeric = [
        index
        for index, column in enumerate(body.columns)
        if isinstance(column, np.ndarray) or profile.typed.get(index) == NUMBER
    ]
    body = _without(body, _subtotals(body, numeric), notes)
    if _unlabelled_sums(body.rows(slice(_LONGEST_FOOTER)), numeric).any():
        body = _without(body, _unlabelled_sums(body, numeric), notes)
    return _trimmed(body, notes)


def _without(body: Body, totals: Mask, notes: Notes) -> Body:
    if not totals.any():
        return body
    cells = _cells(body, int(totals.argmax()))
    for line in body.lines[totals].tolist():
        notes.on_line("totals", line, cells)
    return body.rows(~totals)


def _unlabelled_sums(body: Body, numeric: list[int]) -> Mask:
    """Rows with numbers but none of the labels that the others have, if all those numbers are sums."""
    bare = np.full(len(body.lines), len(numeric) < len(body.columns))
    for index, column in enumerate(body.columns):
        if index not in numeric and isinstance(column, pl.Series) and bare.any():
            bare &= _rows_with(TextColumn("", column), [""])
    return bare & (
        bare.any() and sums_at(bare, bare, [body.columns[index] for index in numeric]).need_no_label
    )


def _subtotals(body: Body, numeric: list[int]) -> Mask:
    """Rows such as "East Total", wherever they lie."""
    found = np.zeros(len(body.lines), np.bool_)
    texts = [column for column in body.columns if isinstance(column, pl.Series)][:_LABEL_COLUMNS]
    for position, series in enumerate(texts):
        # A subtotal opens or closes its group, so a column that has any has one near an end.
        if not _summing_labels(pl.concat([series.head(_LONGEST_FOOTER), series.tail(_LONGEST_FOOTER)])):
            continue
        labels, column = _summing_labels(series), TextColumn("", series)
        totals = _rows_with(column, list(filter(TOTAL.fullmatch, labels)))
        # "Total" is a label like any other, unless its rows leave a column further left empty.
        ungrouped = np.zeros_like(found)
        for left in texts[:position]:
            ungrouped |= _rows_with(TextColumn("", left), [""])
        found |= totals & ungrouped[totals].all()
        found |= _rows_with(column, _subtotal_labels(labels, column, totals))
        # Where the words leave a doubt, the numbers decide.
        for doubtful in (_closing_their_group(labels, column), totals):
            if (doubtful & ~found).any():
                sums = sums_at(doubtful, found | totals, [body.columns[index] for index in numeric])
                found |= doubtful & sums.bear_out_a_label
    return found


def _groups(labels: list[str]) -> dict[str, str]:
    """The group that each label of a subtotal would name."""
    found = (_SUBTOTAL.fullmatch(label[:200]) for label in labels if not _GRAND.fullmatch(label))
    return {match[0]: match[1] or match[2] for match in found if match}


def _closing_their_group(labels: list[str], column: TextColumn) -> Mask:
    """Rows such as "East Total" below an "East", which may be written only once."""
    if not (groups := _groups(labels)):
        return np.zeros(len(column.index), np.bool_)
    texts = column.texts.gather(column.index)
    above = texts.set(texts == "", None).shift(1).forward_fill()
    named = texts.replace_strict(groups, default=None, return_dtype=pl.String)
    return (named == above).fill_null(False).to_numpy()


def _summing_labels(series: pl.Series) -> list[str]:
    cells = series.cast(pl.String)
    worded = cells.filter(cells.str.contains(f"(?i){_SUMMING}|소 계|小計"))
    return worded.str.strip_chars().unique().head(_MOST_SUBTOTALS).to_list()


def _subtotal_labels(labels: list[str], column: TextColumn, totals: Mask) -> list[str]:
    """The words alone prove nothing: "Total Protein" may stand beside "Protein"."""
    grand, chosen = list(filter(_GRAND.fullmatch, labels)), list(filter(_BARE_SUBTOTAL.fullmatch, labels))
    groups = _groups(labels)
    rows = np.flatnonzero(_rows_with(column, list(groups)))
    if len(rows) and 2 * len(rows) < len(totals):  # Otherwise the totals are the table.
        explained = _rows_with(column, [*labels, *groups.values(), ""])[: rows[-1]]
        each_group_has_one = len(groups) > 1 and explained.all() and 2 * len(rows) <= rows[-1]
        lead_to_total = rows[0] > 0 and np.flatnonzero(totals).tolist() == [rows[-1] + 1]
        known = set(column.texts.filter(column.texts.is_in(list(groups.values()))).unique())
        for label, group in groups.items():
            if (group in known and (grand or each_group_has_one)) or (
                lead_to_total and "total" in label.lower()
            ):
                chosen.append(label)
    return [*chosen, *grand] if chosen else []


def _rows_with(column: TextColumn, labels: list[str]) -> Mask:
    return column.texts.is_in(labels).to_numpy().take(column.index)


def _trimmed(body: Body, notes: Notes) -> Body:
    first, end = 0, len(body.lines)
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
    return body.rows(slice(first, end))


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
