"""Reading a column as dates, in days since 1970."""

import re
from datetime import date
from typing import Any

import numpy as np
import polars as pl

from descentlab.tables.cells import Cells, Floats, Setting, UndecidedError
from descentlab.tables.numbers import Parsed
from descentlab.tables.spellings import date_format
from descentlab.tables.table import MILLISECONDS_A_DAY, DateOrder

_FIELDS: dict[DateOrder, tuple[str, str, str]] = {
    "dmy": ("%d", "%m", "%y"),
    "mdy": ("%m", "%d", "%y"),
    "ymd": ("%y", "%m", "%d"),
}
_MOST_FORMATS = 12
_EARLIEST = (date(1000, 1, 1) - date(1970, 1, 1)).days  # strptime would take the 24 of 1/2/24 for a year.
_DATE_NAME = re.compile(r"date|day|ymd|datum|일|날짜", re.IGNORECASE)


def parse_dates(cells: Cells, setting: Setting) -> Parsed | None:
    """None where the order of day and month stays open."""
    texts = cells.ascii
    if texts is not cells.texts:
        texts = texts.str.replace_many(["오전", "오후"], ["AM", "PM"])
    orders = [setting.date_order] if setting.date_order else list(_FIELDS)
    readings = {order: np.full(len(texts), np.nan) for order in orders}
    unread, formats = cells.present.copy(), list[str]()
    while len(formats) < _MOST_FORMATS:
        rest = texts.filter(unread)
        spread = rest.gather_every(len(rest) // 100 + 1)
        form = next((form for form in map(date_format, spread) if form and form not in formats), None)
        if form is None:
            break
        formats.append(form)
        forms = {order: form.format(*_FIELDS[order]) for order in orders}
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
        return Parsed(readings[orders[0]], notes)
    order = _order(readings, "{0}." in "".join(formats), cells, setting)
    return None if order is None else Parsed(readings[order], [(f"order_{order}", {}), *notes])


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
    readings: dict[DateOrder, Floats], dotted: bool, cells: Cells, setting: Setting
) -> DateOrder | None:
    read = {order: cells.rows(~np.isnan(values)) for order, values in readings.items()}
    orders = [order for order, count in read.items() if count == max(read.values())]
    if not max(read.values()):
        return orders[0]
    # With two-digit years, 13/01/20 and 14/01/20 could be a year apart, but are likelier a day.
    spans = {order: np.nanmax(readings[order]) - np.nanmin(readings[order]) for order in orders}
    if "ymd" in orders and len(orders) > 1:
        others = [order for order in orders if order != "ymd"]
        shortest = min(spans[order] for order in others)
        orders = ["ymd"] if 5 * spans["ymd"] < shortest else orders if spans["ymd"] < shortest else others
    if dotted and "dmy" in orders and "mdy" in orders:
        orders.remove("mdy")  # Nobody who writes dots puts the month first.
    if len(orders) == 1:
        setting.orders.add(orders[0])
    if all(np.array_equal(readings[order], readings[orders[0]], equal_nan=True) for order in orders):
        return orders[0]
    if not setting.settled:
        raise UndecidedError
    likely = [order for order in orders if order in setting.orders]
    likely = likely or [order for order in orders if _evenly_spaced(readings[order])]
    return likely[0] if len(likely) == 1 else None


def _evenly_spaced(days: Floats) -> bool:
    """Firsts of the month over several years are even in one order, and bunched in January in the other."""
    steps = np.diff(np.unique(np.floor(days[~np.isnan(days)])))
    return len(steps) >= 4 and bool(steps.max() <= 1.15 * steps.min())


def compact_dates(name: str, values: Floats) -> Floats | None:
    """The dates, if every number is one in the form 20240131, and that is unlikely to be chance."""
    if not 19000101 <= np.fmax.reduce(values[:1000]) <= 21001231:
        return None
    present = ~np.isnan(values)
    numbers = values[present]
    if numbers.min() < 19000101 or numbers.max() > 21001231 or (numbers % 1).any():
        return None
    days = values.copy()
    days[present] = _days(pl.Series(numbers.astype(np.int64)).cast(pl.String), "%Y%m%d")
    convincing = _DATE_NAME.search(name) or len(np.unique(numbers // 100)) >= 6
    return days if convincing and not np.isnan(days[present]).any() else None
