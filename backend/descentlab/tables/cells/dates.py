"""Reading a column as dates, in days since 1970."""

import re
from datetime import date
from typing import Any

import numpy as np
import polars as pl

from descentlab.tables.cells.numbers import Parsed
from descentlab.tables.cells.spellings import CLOCK, date_format
from descentlab.tables.cells.text_column import Conventions, Floats, TextColumn, UndecidedError
from descentlab.tables.table import MILLISECONDS_A_DAY, DateOrder

_FIELDS: dict[DateOrder, tuple[str, str, str]] = {
    "dmy": ("%d", "%m", "%y"),
    "mdy": ("%m", "%d", "%y"),
    "ymd": ("%y", "%m", "%d"),
}
_MOST_FORMATS = 24
_EARLIEST = (date(1000, 1, 1) - date(1970, 1, 1)).days  # strptime would take the 24 of 1/2/24 for a year.
_HINTS_AT_DATE = re.compile(r"date|day|ymd|datum|month|period|yyyy|일|월|날짜|시점", re.IGNORECASE)
_NAMED_DATE = re.compile(r"(?:\w{1,20}[ _])?(?:date|datum|날짜|일자)", re.IGNORECASE)
_SERIAL_OF_1970 = 25_569


def parse_dates(cells: TextColumn, conventions: Conventions) -> Parsed | None:
    """None where the order of day and month stays open."""
    texts = cells.ascii
    if texts is not cells.texts:
        texts = texts.str.replace_many(["오전", "오후"], ["AM", "PM"])
    orders = [conventions.date_order] if conventions.date_order else list(_FIELDS)
    readings = {order: np.full(len(texts), np.nan) for order in orders}
    unread, formats = cells.present.copy(), list[str]()
    while len(formats) < _MOST_FORMATS:
        rest = texts.filter(unread)
        spread = rest.gather_every(len(rest) // 100 + 1)
        form = next((form for form in map(date_format, spread) if form and form not in formats), None)
        if form is None:
            break
        formats.append(form)
        forms = {order: form.format(*_FIELDS[order]) for order in readings}
        if len(formats) == 1 and "{" in form:  # An order that the sample rules out isn't tried on every row.
            failures = {order: np.isnan(_days(spread, text)).sum() for order, text in forms.items()}
            forms = {order: forms[order] for order in forms if failures[order] < min(failures.values()) + 10}
            readings = {order: readings[order] for order in forms}
        days = {text: _days(rest, text) for text in set(forms.values())}
        for order, text in forms.items():
            readings[order][unread] = days[text]
        unread[unread] = np.isnan(list(days.values())).all(axis=0)

    notes: list[tuple[str, dict[str, Any]]] = []
    if any("%y" in form or "{2}" in form for form in formats):
        notes.append(("short_years", {}))
    if any("%#z" in form for form in formats):
        notes.append(("time_zones", {}))
    if not any("{" in form for form in formats):
        return Parsed(next(iter(readings.values())), notes)
    chosen = _order(readings, "{0}." in "".join(formats), cells, conventions)
    return None if chosen is None else Parsed(readings[chosen], [(f"order_{chosen}", {}), *notes])


def _days(texts: pl.Series, form: str) -> Floats:
    if "%y" in form and "%Y" in form:  # The order puts the year first, and the cells have it last.
        return np.full(len(texts), np.nan)
    moments = texts.str.to_datetime(form, strict=False, time_unit="ms", cache=False)
    days = moments.to_physical().cast(pl.Float64).to_numpy() / MILLISECONDS_A_DAY
    if "%y" in form:
        earlier = moments.dt.offset_by("-100y").to_physical().cast(pl.Float64).to_numpy() / MILLISECONDS_A_DAY
        days = np.where(moments.dt.year().to_numpy() >= 2050, earlier, days)
    return np.where(days >= _EARLIEST, days, np.nan)


def _order(
    readings: dict[DateOrder, Floats], dotted: bool, cells: TextColumn, conventions: Conventions
) -> DateOrder | None:
    read = {order: cells.rows(~np.isnan(values)) for order, values in readings.items()}
    orders = [order for order, count in read.items() if count == max(read.values())]
    if not max(read.values()):
        return orders[0]
    # With two-digit years, 13/01/20 and 14/01/20 could be a year apart, but are likelier a day.
    spans = {order: np.nanmax(readings[order]) - np.nanmin(readings[order]) for order in orders}
    if "ymd" in orders and len(orders) > 1:
        shortest = min(spans[order] for order in orders if order != "ymd")
        if 5 * spans["ymd"] < shortest:
            orders = ["ymd"]
        elif spans["ymd"] >= shortest:
            orders.remove("ymd")
    if dotted and "dmy" in orders and "mdy" in orders:
        orders.remove("mdy")  # Nobody who writes dots puts the month first.
    if len(orders) == 1:
        conventions.orders.add(orders[0])
    if all(np.array_equal(readings[order], readings[orders[0]], equal_nan=True) for order in orders):
        return orders[0]
    if not conventions.settled:
        raise UndecidedError
    likely = [order for order in orders if order in conventions.orders]
    likely = likely or [order for order in orders if _evenly_spaced(readings[order])]
    return likely[0] if len(likely) == 1 else None


def _evenly_spaced(days: Floats) -> bool:
    """Firsts of the month over several years are even in one order, and bunched in January in the other."""
    steps = np.diff(np.unique(np.floor(days[~np.isnan(days)])))
    return len(steps) >= 4 and bool(steps.max() <= 1.15 * steps.min())


def serial_dates(name: str, values: Floats) -> Floats | None:
    """The dates, if the name says date and every number is a spreadsheet's count of days, 1968 to 2064."""
    if _NAMED_DATE.fullmatch(name) and np.fmin.reduce(values) > 25_000 and np.fmax.reduce(values) < 60_000:
        return values - _SERIAL_OF_1970
    return None


def compact_dates(name: str, values: Floats) -> Floats | None:
    """The dates, if every number is like 20240131, 202401 or 2024.01, and hardly by chance."""
    highest = np.fmax.reduce(values[:1000])
    scale = next((scale for scale in (1, 100, 10_000) if 19000100 / scale < highest < 21010000 / scale), None)
    if (
        scale is None
        or np.fmin.reduce(values) < 19000100 / scale
        or np.fmax.reduce(values) > 21010000 / scale
    ):
        return None
    present = ~np.isnan(values)
    scaled = values[present] * scale + (scale > 1)  # A month stands for its first day.
    numbers = np.rint(scaled).astype(np.int64)
    if np.abs(scaled - numbers).max() > 1e-6 or (scale > 1 and (numbers % 100 != 1).any()):
        return None
    months = numbers // 100
    if not (months % 100).all() or len(np.unique(months)) < (2 if _HINTS_AT_DATE.search(name) else 12) - (
        scale == 1
    ):
        return None
    days = values.copy()
    days[present] = _days(pl.Series(numbers).cast(pl.String), "%Y%m%d")
    return None if np.isnan(days[present]).any() else days


def parse_times(cells: TextColumn) -> Parsed:
    """A time of day or a duration, as a number of seconds."""
    parts = cells.ascii.str.extract_groups(f"^{CLOCK.pattern}$").struct.unnest().cast(pl.Float64).to_numpy()
    return Parsed(3600 * parts[:, 0] + 60 * parts[:, 1] + parts[:, 2], [("seconds", {})])
