"""Deciding whether a column holds numbers, dates, a category or text, for files and inline data alike."""

import io
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import polars as pl

from descentlab.messages.errors import InputError
from descentlab.tables.cells.dates import compact_dates, parse_dates, parse_times, serial_dates
from descentlab.tables.cells.numbers import Parsed, parse_numbers
from descentlab.tables.cells.spellings import ALWAYS_MISSING, CLOCK, date_format, folded, spelling_of
from descentlab.tables.cells.text_column import (
    Conventions,
    Floats,
    Raw,
    TextColumn,
    UndecidedError,
    joined,
    text_type,
)
from descentlab.tables.notes import Notes, excerpt
from descentlab.tables.side_by_side import column_map
from descentlab.tables.table import Column, DateOrder, Kind, Note, make_column

MOST_LEVELS = 1_000
_FIRST_CELLS = 400
_SWITCHES = {"true", "false", "yes", "no"}
_REGIONS = {"EU", "EMEA", "APAC", "APJ", "LATAM", "ANZ", "MENA", "ASIA"}
_DASHES = {"-", "--", "–", "—", ".", ".."}


def typed_columns(
    names: Sequence[str], raws: list[Raw], conventions: Conventions, pause: Callable[[], None] = lambda: None
) -> list[Column]:
    """Empties `raws` as it goes, so that no column is in memory twice."""
    columns: dict[str, Column] = {}
    undecided: list[TextColumn] = []
    with column_map(len(raws[0]) if raws else 0) as each:
        for column, notes in each(partial(_by_itself, conventions), names, (raws.pop(0) for _ in names)):
            pause()
            conventions.notes.include(notes)
            if isinstance(column, Column):
                columns[column.name] = column
            else:
                undecided.append(column)
    conventions.settled = True
    while undecided:
        pause()
        cells = undecided.pop(0)
        columns[cells.name] = _from_text(cells, conventions)
    if conventions.marks == {","}:  # Then it is said of the whole file.
        conventions.notes.withdraw("decimal_comma_in")
    for name in names:
        if columns[name].missing:
            conventions.notes.on_column("missing", name)
    return [columns[name] for name in names]


def _by_itself(shared: Conventions, name: str, raw: Raw) -> tuple[Column | TextColumn, Notes]:
    """Still text, if it must wait for the others' evidence. It only adds to theirs, so any may go first."""
    conventions = replace(shared, notes=Notes())
    if isinstance(raw, np.ndarray):
        return _number_column(name, raw, conventions), conventions.notes
    cells = TextColumn(name, raw)
    try:
        return _from_text(cells, conventions), conventions.notes
    except UndecidedError:
        return cells, conventions.notes


def columns_from_texts(texts: Mapping[str, list[str | None]]) -> tuple[list[Column], list[Note]]:
    conventions = Conventions()
    raws: list[Raw] = [
        pl.Series(cells, dtype=pl.String).cast(text_type(cells[:_FIRST_CELLS])) for cells in texts.values()
    ]
    return typed_columns(list(texts), raws, conventions), conventions.notes.all()


def column_as(
    kind: Kind, name: str, texts: list[str | None], decimal: str | None, date_order: DateOrder | None
) -> Floats:
    """New rows for a known column of numbers or dates. A cell that is none, or could be two, is refused."""
    cells, loc = TextColumn(name, pl.Series(texts, dtype=pl.String)), ("rows", name)
    # Without a decimal mark, the rule for pasted cells applies: 1.250 is a fraction, and 1,250 is unsure.
    conventions = Conventions(
        "\t", marks=set(decimal or ""), orders={date_order} if date_order else set(), settled=True
    )
    values = np.full(len(cells.texts), np.nan)
    if kind == "date":
        dashed = cells.texts.str.replace(r"^([0-9]{4})([0-9]{2})([0-9]{2})$", "$1-$2-$3")
        parsed = parse_dates(TextColumn(name, dashed), conventions)
        if parsed is None:
            raise InputError("reading.write_date", loc, **cells.example(cells.present, conventions))
        values = parsed.values
    elif cells.share(CLOCK.fullmatch) >= 0.4:
        values = parse_times(cells).values
    elif cells.share(spelling_of):
        try:
            values = parse_numbers(cells, conventions).values
        except InputError as error:
            raise InputError("reading.write_number", loc, **error.arguments) from None
    if (cells.present & np.isnan(values)).any():
        raise InputError(f"regression.needs_{kind}", loc, column=name)
    return values[cells.index]


def _number_column(name: str, values: Floats, conventions: Conventions) -> Column:
    column = make_column(name, "number", values)
    for key, as_dates in (("compact_dates", compact_dates), ("serial_dates", serial_dates)):
        if (days := as_dates(name, column.values)) is not None:
            conventions.notes.on_column(key, name)
            return make_column(name, "date", days)
    return column


def _from_text(cells: TextColumn, conventions: Conventions) -> Column:
    if not cells.present.any() and cells.texts.filter(cells.texts != "").n_unique() < 3:
        return make_column(cells.name, "number", np.full(len(cells.index), np.nan))
    kind: Kind
    if cells.share(date_format) >= 0.4:
        kind, parsed = "date", parse_dates(cells, conventions)
        if parsed is None:
            return _text_column(cells, cells.present)
    elif cells.share(CLOCK.fullmatch) >= 0.4:
        kind, parsed = "number", parse_times(cells)
    elif cells.share(spelling_of) >= 0.2:
        kind, parsed = "number", parse_numbers(cells, conventions)
    else:
        return _labels(cells, conventions)
    if not _accept(kind, parsed, cells, conventions):
        return _labels(cells, conventions)
    for key, arguments in parsed.notes:
        conventions.notes.on_column(key, cells.name, **arguments)
    values = parsed.values[cells.index]
    return (
        make_column(cells.name, kind, values)
        if kind == "date"
        else _number_column(cells.name, values, conventions)
    )


def _accept(kind: Kind, parsed: Parsed, cells: TextColumn, conventions: Conventions) -> bool:
    """Whether the cells that couldn't be read are slips in a column of this kind. If so, they are missing."""
    read = ~np.isnan(parsed.values)
    stray = cells.present & ~read
    strays, good = cells.rows(stray), cells.rows(read)
    if not strays:
        return True
    words = cells.texts.filter(stray).unique()
    varied = len(np.unique(parsed.values[read][:10_000])) > min(10, good // 2)
    if strays == 1:
        slips = good >= 2
    elif varied:
        # One or two words, however often they come, are someone's own way to write "missing".
        own_marker = len(words) <= 2 and not words.str.contains(r"\d").any() and good > max(2, strays // 3)
        slips = own_marker or strays <= max(0.05 * good, min(0.3 * good, 3))
    else:
        slips = strays <= 0.01 * good  # Otherwise a scale such as 0, 1, 2, 3+.
    if slips or good > strays:
        key = f"stray_in_{kind}" if slips else f"not_all_{kind}"
        conventions.notes.add(key, count=strays, **cells.example(stray, conventions))
    return slips


def _labels(cells: TextColumn, conventions: Conventions) -> Column:
    signs = (cells.texts == "+").any()
    present = ~cells.texts.is_in(list(ALWAYS_MISSING if signs else ALWAYS_MISSING | _DASHES)).to_numpy()
    texts = cells.texts.filter(present)
    if texts.head(5 * MOST_LEVELS).n_unique() > MOST_LEVELS or len(distinct := texts.unique()) > MOST_LEVELS:
        return _text_column(cells, present)
    if (na := (cells.texts == "NA").to_numpy()).any() and _is_na_a_code(distinct.to_list(), conventions):
        conventions.notes.on_column("na_label", cells.name)
        present, distinct = present | na, distinct.append(pl.Series(["NA"]))
    labels = {text: unicodedata.normalize("NFC", text) for text in distinct.sort()}
    usual, doubtful = _usual_spellings(list(dict.fromkeys(labels.values())), cells, conventions)
    labels = {text: usual.get(label, label) for text, label in labels.items()}
    levels = sorted(set(labels.values()), key=_natural_order)
    rows = cells.rows(present)
    if not levels or len(levels) > max(5, min(50, 0.8 * rows), 0.5 * rows):
        return _text_column(cells, present)
    for key, pairs in (("same_label", usual), ("similar_labels", doubtful)):
        for text, label in list(pairs.items())[:1]:
            conventions.notes.add(key, column=excerpt(cells.name), text=excerpt(text), label=excerpt(label))
    position = {level: float(index) for index, level in enumerate(levels)}
    codes = {text: position[label] for text, label in labels.items()}
    values = cells.texts.replace_strict(codes, default=None, return_dtype=pl.Float64).to_numpy()
    return make_column(cells.name, "category", values[cells.index], levels)


def _is_na_a_code(others: list[str], conventions: Conventions) -> bool:
    """North America beside EU and APAC, or Namibia beside DE and FR."""
    if not conventions.from_file:
        return False
    countries = all(re.fullmatch("[A-Z]{2}", label) for label in others) and len(others) > 2
    return not _REGIONS.isdisjoint(others) or (countries and not conventions.writes_na)


def _usual_spellings(
    labels: list[str], cells: TextColumn, conventions: Conventions
) -> tuple[dict[str, str], dict[str, str]]:
    """Labels that differ from a commoner one only in case or spacing: those to replace, and those to keep."""
    groups = defaultdict(list)
    for label in labels:
        groups[folded(label)].append(label)
    usual, doubtful = dict[str, str](), dict[str, str]()
    if len(groups) == len(labels):
        return usual, doubtful
    counts = dict(pl.DataFrame({"text": cells.texts, "rows": cells.counts}).group_by("text").sum().rows())
    for key, spellings in groups.items():
        *rare, commonest = sorted(spellings, key=lambda label: counts.get(label, 0))
        # Case may tell codes apart, as in mPa and MPa, or the genotypes AA, Aa and aa.
        words = len(key) > 2 and all(
            s in (s.lower(), s.upper(), s.title(), s.capitalize()) for s in spellings
        )
        slip = (
            words
            or len({"".join(filter(str.isalpha, s)) for s in spellings}) == 1
            or sum(counts.get(label, 0) for label in rare) == 1
        )
        same = groups.keys() <= _SWITCHES or (conventions.from_file and slip)
        (usual if same else doubtful).update(dict.fromkeys(rare, commonest))
    return usual, doubtful


def _natural_order(label: str) -> tuple[list[str | tuple[int, str]], str]:
    parts = re.split("([0-9]+)", label.casefold())
    return [(len(part), part) if index % 2 else part for index, part in enumerate(parts)], label


def _text_column(cells: TextColumn, present: np.ndarray) -> Column:
    texts = cells.texts if present.all() else cells.texts.set(pl.Series(~present), None)
    texts = texts if len(texts) == len(cells.index) else texts.gather(cells.index)  # No text repeats.
    lengths = texts.str.len_bytes().cast(pl.Float64).to_numpy()
    content = io.BytesIO()
    content.writelines(joined(texts))
    return make_column(cells.name, "text", lengths, text=content.getvalue())


def unique_names(given: Sequence[str], conventions: Conventions) -> list[str]:
    """Empty names become c1, c2, … by position, and a repeated name gets _2, _3, …"""
    tidy = [" ".join(unicodedata.normalize("NFC", name).split()) for name in given]
    taken, seen, names = set(tidy), Counter[str](), []
    for index, original in enumerate(tidy):
        name = stem = original or f"c{index + 1}"
        seen[stem] += 1
        number = seen[stem]
        if number > 1 or (not original and name in taken):
            while name in taken:
                name, number = f"{stem}_{max(number, 2)}", number + 1
        if name != original and any(tidy):
            if original:
                conventions.notes.on_column("repeated_name", name, original=excerpt(original))
            else:
                conventions.notes.on_column("empty_name", name)
        taken.add(name)
        names.append(name)
    return names
