"""Reading a column of text as numbers: decimal marks, thousands, signs, currencies and units."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from descentlab.messages.errors import InputError
from descentlab.tables.cells.spellings import MISSING, Spelling, spelling_of
from descentlab.tables.cells.text_column import (
    Conventions,
    Floats,
    Mask,
    TextColumn,
    UndecidedError,
    shapes_of,
)

_OTHER = {".": ",", ",": "."}
_ACCOUNTING_ZERO = re.compile(r"^([$€£¥₩\\]) *-$|^- *([$€£¥₩])$")  # How Excel shows no money.
_NOT_A_NUMBER = Spelling(0, 0, False, "", "", "", "", False)


class Parsed(NamedTuple):
    """A value for each text, NaN where it has none, and the notes to make if the column is read so."""

    values: Floats
    notes: list[tuple[str, dict[str, Any]]]


def bare_numbers(series: pl.Series, mark: str) -> Floats | None:
    """The values, if each cell is missing or a bare number with `mark` as its only punctuation."""
    texts = series.str.strip_chars()
    digits = texts
    if mark != ".":
        # A point is made unreadable, since here it might separate thousands.
        digits = texts.str.replace(".", "?", literal=True)
    if mark == ",":
        digits = digits.str.replace(",", ".", literal=True)
    values = digits.cast(pl.Float64, strict=False)
    unread = texts.filter(values.is_null()).unique() if values.null_count() > texts.null_count() else ()
    return values.to_numpy() if MISSING.issuperset(filter(None, unread)) else None


def proven_marks(spellings: Iterable[Spelling | None]) -> set[str]:
    return {found.marks for found in spellings if found and len(found.marks) == 1}


def parse_numbers(cells: TextColumn, conventions: Conventions) -> Parsed:
    texts = cells.ascii
    shapes, shape_of = shapes_of(texts)
    found = [spelling_of(_ACCOUNTING_ZERO.sub(r"\g<1>0\g<2>", shape)) or _NOT_A_NUMBER for shape in shapes]
    found = _of_one_kind(found, np.bincount(shape_of, cells.counts).tolist(), conventions)

    def each(values: Iterable[Any]) -> Any:
        return np.array(list(values)).take(shape_of)

    notes: list[tuple[str, dict[str, Any]]] = []
    lone = {number.lone_mark for number in found} - {""}
    mark = _decimal_mark(found, cells, each(bool(number.lone_mark) for number in found), conventions, notes)
    digits = texts.str.slice(*map(pl.Series, (each(n.start for n in found), each(n.length for n in found))))
    if any(number.unit == "%" for number in found):
        digits += "e-2"  # An exponent, because 7 / 100 is not the float that 0.07 is.
    used = {sign for shape, n in zip(shapes, found, strict=True) for sign in shape[n.start :][: n.length]}
    values = np.full(len(texts), np.nan)
    own_mark = [mark if mark in number.marks else number.marks for number in found]
    for decimal in set(own_mark) - {""}:
        chosen = each(own == decimal for own in own_mark)
        plain = digits.filter(chosen)
        for old, new in {_OTHER[decimal]: "", "'": "", " ": "", "d": "e", "D": "e", decimal: "."}.items():
            if old in used and old != new:
                plain = plain.str.replace_all(old, new, literal=True)
        values[chosen] = plain.cast(pl.Float64, strict=False).to_numpy()
    values *= each(-1.0 if number.negative else 1.0 for number in found)
    values[each(bool(n.marks and _ACCOUNTING_ZERO.match(s)) for s, n in zip(shapes, found, strict=True))] = 0

    if "," in proven_marks(found):
        notes.append(("decimal_comma_in", {}))
    if any(number.grouped for number in found) or _OTHER[mark] in lone:
        notes.append(("thousands", {}))
    for sign in sorted({number.currency or number.unit for number in found} - {""}):
        notes.append(("percent", {}) if sign == "%" else ("unit", {"unit": sign.replace("9", "ⁿ")}))
    return Parsed(values, notes)


def _of_one_kind(found: list[Spelling], counts: list[float], conventions: Conventions) -> list[Spelling]:
    """5 kg beside 300 g, or $5 beside €5, aren't on one scale: only the commonest kind counts as numbers."""
    if conventions.decimal:
        found = [number if conventions.decimal in number.marks else _NOT_A_NUMBER for number in found]
    units: Counter[str] = Counter()
    currencies: Counter[str] = Counter()
    for number, count in zip(found, counts, strict=True):
        if number.marks:
            units[number.unit] += int(count)
            currencies[number.currency] += int(count) if number.currency else 0
    unit = max(units, key=units.__getitem__, default="")
    currency = max(currencies, key=currencies.__getitem__, default="")
    return [n if n.unit == unit and n.currency in ("", currency) else _NOT_A_NUMBER for n in found]


def _decimal_mark(
    found: list[Spelling],
    cells: TextColumn,
    doubtful: Mask,
    conventions: Conventions,
    notes: list[tuple[str, dict[str, Any]]],
) -> str:
    """The mark for cells such as 1,234. Every other cell shows its own."""
    own = proven_marks(found)
    conventions.marks |= own
    lone = {number.lone_mark for number in found} - {""}
    if conventions.decimal or not lone:
        return conventions.decimal or min(own, default=".")
    if len(own) == 1:
        return min(own)
    if not conventions.settled:
        raise UndecidedError
    mark = None
    if not own and len(lone) == 1:
        mark = (
            min(conventions.marks)
            if len(conventions.marks) == 1
            else _customary_mark(found, min(lone), conventions)
        )
    example = cells.example(doubtful, conventions)
    if mark is None:
        raise InputError("reading.ambiguous_number", ("decimal",), **example)
    if lone != {"."} or mark != ".":
        notes.append(("assumed_decimal" if mark in lone else "assumed_thousands", {"mark": min(lone)}))
    return mark


def _customary_mark(found: list[Spelling], lone: str, conventions: Conventions) -> str | None:
    """What the separator suggests when no cell proves anything, or None where both readings are common."""
    if conventions.separator == "," or any(set(number.currency) & set("$£₩￦¥원") for number in found):
        return "."
    # 987 beside 1,234 looks like counts, and unlike measurements to three decimals.
    counts = any(number.length == 3 and not number.lone_mark for number in found)
    if conventions.separator == ";":
        return "," if lone == "," and not counts else None
    return "." if counts == (lone == ",") else None
