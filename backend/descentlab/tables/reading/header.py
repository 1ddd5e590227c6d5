"""Finding where the data starts, and the names above it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from descentlab.messages.errors import InputError
from descentlab.tables.cells.spellings import MISSING, NUMBER, TEXT
from descentlab.tables.reading.numeric_names import numbers_are_names
from descentlab.tables.reading.profile import Profile, profile_of
from descentlab.tables.reading.rows import ALIGNED, SPACES, Row

_UNIT_WORD = (
    r"(?:[kMGhmcdnup]?(?:m|g|s|l|L|V|A|W|J|N|Nm|Pa|Hz|Wh|Ah|eV|mol|cal|bar|ohm|Ω|Bq|Gy|Sv|Da|VA)(?:-?[23]|-1)?"
    r"|[mnup][MFHST]|[kMGT]B|[KCFhd](?:-1)?|[1-]|dB[AmV]?|AU|a\.u\.|IU|NTU|lx|ha|atm|Torr|mmHg|'?000s?"
    r"|(?i:(?:sec|second|min|minute|hr|hour|day|yr|year|degree|lb|volt|amp|watt|unit|ton|tonne|mile|dollar"
    r"|euro|person|thousand|[mb]illion|(?:kilo|centi|milli)?(?:gram|met(?:er|re)|lit(?:er|re)))s?"
    r"|deg ?[CF]?|celsius|kelvin|rad|[rb]pm|pp[mb]|psi|ft|in|per|of|mph|mpg|[km]?(?:usd|eur|gbp|krw|jpy|chf)"
    r"|mn|bn|people|pcs|percent|avg|smp|tot|double|float|int|integer|real|string|numeric|continuous|discrete)"
    r"|[십백천만억]{0,2} ?[원명개건톤대]|[세년점회도분초])"
)
_UNIT = re.compile(rf"[(\[].*[)\]]|.{{0,6}}[/%°℃$€£₩²³µμ^].{{0,6}}|{_UNIT_WORD}(?: {_UNIT_WORD}){{0,3}}")
_MARK = re.compile(r"(?:#+|%+|//+|!+)\s*")
_ATTRIBUTE = re.compile(r"""@attribute\s+('[^']*'|"[^"]*"|[^\s{]+)""", re.IGNORECASE)
_JOINING_WORDS = {"the", "and", "for", "from", "with"}
_LOOKED_AT = 5


@dataclass
class FileLayout:
    separator: str
    profile: Profile
    rows: Sequence[Row]  # The sample that it was found in.
    start: int  # The index of the first row below the header.
    header: Row | None = None
    names: list[str] = field(default_factory=list)  # Empty without a header.
    remarks: list[tuple[str, Row]] = field(default_factory=list)  # Keys of notes, and the rows they explain.
    misfit: Row | None = None  # What looks like the header, but has another number of cells.
    single_quotes: bool = False

    @property
    def data(self) -> list[Row]:
        return [row for row in self.rows[self.start :] if not self.profile.is_comment(row)]


def find_layout(rows: Sequence[Row], separator: str, header_row: int | None) -> FileLayout:
    if header_row:
        return _given_layout(rows, separator, header_row)
    if header_row is None and (declared := _declared_layout(rows, separator)):
        return declared
    profile = profile_of(rows)
    layout = FileLayout(separator, profile, rows, 0)
    if not profile.typed:
        _among_words(layout, look_for_header=header_row is None)
    elif header_row is None:
        _above_numbers(layout)
    else:
        layout.start = next(
            (i for i, row in enumerate(rows) if len(row.filled) > 1 and profile.spans(row)), 0
        )
    if layout.header:
        _complete(layout)
    return layout


def _complete(layout: FileLayout) -> None:
    """Passes over units below the header. Under a name, a cell may be empty but has to be there."""
    while layout.start + 1 < len(layout.rows) and _holds_units(layout, layout.rows[layout.start]):
        layout.remarks.append(("units_row", layout.rows[layout.start]))
        layout.start += 1
    if all(re.fullmatch("'.*'|", name) for name in layout.names):
        layout.names = [name[1:-1] for name in layout.names]
    named = max((index + 1 for index, name in enumerate(layout.names) if name), default=0)
    profile = layout.profile
    if named > profile.width:
        profile = profile_of(layout.rows[layout.start :], named)
    layout.profile = replace(profile, width=max(profile.width, named), extent=max(profile.extent, named))


def _given_layout(rows: Sequence[Row], separator: str, line: int) -> FileLayout:
    index = next((index for index, row in enumerate(rows) if row.line == line), None)
    if index is None or index + 1 == len(rows):
        raise InputError("reading.no_such_header", ("header_row",), line=line)
    layout = FileLayout(separator, profile_of(rows[index + 1 :]), rows, index + 1, rows[index])
    names = _names(layout, rows[index], sparse=True)
    layout.names, layout.misfit = names or rows[index].cells, None if names else rows[index]
    if names:
        _complete(layout)
    return layout


def _declared_layout(rows: Sequence[Row], separator: str) -> FileLayout | None:
    """ARFF declares each name on a line of its own, above the line "@data"."""
    start = next((index + 1 for index, row in enumerate(rows[:-1]) if row.cells[0].lower() == "@data"), 0)
    declarations = (_ATTRIBUTE.match(separator.join(row.cells)) for row in rows[:start])
    names = [found[1].strip("'\"") for found in declarations if found]
    if not names:
        return None
    return FileLayout(separator, profile_of(rows[start:], len(names)), rows, start, names=names)


def _among_words(layout: FileLayout, look_for_header: bool) -> None:
    """With no numbers to go by, the first full row is the header unless its words come again below."""
    rows, profile = layout.rows, layout.profile
    full = (i for i, row in enumerate(rows) if profile.spans(row) and 2 * len(row.filled) > profile.extent)
    layout.start = next((index for index in full if not profile.is_comment(rows[index])), 0)
    first = rows[layout.start]
    if look_for_header and 2 * _recurring(first, rows[layout.start + 1 :]) < len(first.filled):
        layout.header, layout.names = first, first.cells
        layout.start += 1


def _recurring(row: Row, below: Sequence[Row]) -> int:
    cells = {pair for other in below if other.cells != row.cells for pair in enumerate(other.cells)}
    return sum(pair in cells for pair in enumerate(row.cells) if pair[1])


def _has_usual_labels(index: int, rows: Sequence[Row], profile: Profile) -> bool:
    """Data, though it has a word such as "more" for its only number."""
    row = rows[index]
    if row.marked or not profile.spans(row) or len(row.filled) <= len(profile.typed):
        return False
    return 2 * _recurring(row, list(filter(profile.is_data, rows[index + 1 : index + 40]))) >= max(
        len(row.filled), 4
    )


def _above_numbers(layout: FileLayout) -> None:
    rows, profile = layout.rows, layout.profile
    clean = top = _first_clean_row(rows, profile)
    while top > 0 and (
        profile.is_comment(rows[top - 1])
        or profile.is_data(rows[top - 1])
        or _has_usual_labels(top - 1, rows, profile)
    ):
        top -= 1
    unsure = [index for index in range(top, clean + 1) if not profile.is_comment(rows[index])] or [clean]

    for index in unsure[:_LOOKED_AT] + unsure[-2:]:
        if profile.spans(rows[index]) and numbers_are_names(rows[index], rows[index + 1 :], profile):
            layout.remarks.append(("numeric_header", rows[index]))
            layout.header, layout.names, layout.start = rows[index], rows[index].cells, index + 1
            return
    above = [index for index in reversed(range(top)) if not profile.is_comment(rows[index])][:3]
    partial = [i for i in unsure if profile.spans(rows[i]) and _may_be_names(rows[i], rows[i + 1 :], profile)]
    comments = [index for index in reversed(range(clean)) if profile.is_comment(rows[index])][:_LOOKED_AT]
    for index in [*above, *partial[-1:], *comments]:
        if (
            profile.is_clean(rows[index])
            or _has_usual_labels(index, rows, profile)
            or _is_sentence(rows[index], rows[index + 1])
        ):
            continue
        if names := _names(layout, rows[index]):
            _take_header(layout, index, names)
            return

    def is_title(index: int) -> bool:
        row = rows[index]
        apart = not profile.spans(row) and rows[index + 1].after_gap
        return apart or (len(row.filled) == 1 and not (profile.spans(row) and row.values))

    layout.start = next((index for index in unsure[:-1] if not is_title(index)), clean)
    if (
        above
        and layout.separator != SPACES
        and layout.start == above[0] + 1
        and not rows[layout.start].after_gap
    ):
        row = rows[above[0]]
        layout.misfit = row if len(row.filled) > 1 and not row.values and not profile.spans(row) else None


def _may_be_names(row: Row, below: Sequence[Row], profile: Profile) -> bool:
    """Where the only numbers are the unnamed row numbers of R or pandas, no name stands over a number."""
    if list(profile.typed) == [0] and not row.cells[0]:
        return 2 * _recurring(row, below) < len(row.filled)
    return 2 * profile.agreement(row).clashes >= len(profile.typed)


def _is_sentence(row: Row, below: Row) -> bool:
    """A title that an empty row sets apart, though it happens to split into the right number of cells."""
    words = " ".join(row.cells).split()
    return below.after_gap and (len(words) > 2 * len(row.filled) + 1 or not _JOINING_WORDS.isdisjoint(words))


def _first_clean_row(rows: Sequence[Row], profile: Profile) -> int:
    """Settings above the table, such as "Points, 100", can pass for data until the real header comes."""
    clean = [index for index, row in enumerate(rows) if profile.is_clean(row)]
    if not clean:
        return next(
            (i for i, row in enumerate(rows) if profile.spans(row) and profile.agreement(row).matches), 0
        )
    start = clean[0]
    for index in range(start + 1, clean[-1]):
        if index < start or not profile.is_heading(rows[index]) or profile.is_comment(rows[index]):
            continue
        if _has_usual_labels(index, rows, profile):
            continue
        headed = any(profile.is_heading(row) for row in rows[max(start - 3, 0) : start])
        repeated = any(row.cells == rows[index].cells for row in rows[:start])
        above, below = [rows[i] for i in clean if start <= i < index], [rows[i] for i in clean if i > index]
        long = len(above) >= max(10, 0.7 * (index - start))
        if repeated or ((headed or long) and not _ends_settings(rows[index], above, below, profile)):
            break
        start = next(other for other in clean if other > index)
    return start


def _ends_settings(heading: Row, above: list[Row], below: list[Row], profile: Profile) -> bool:
    """Whether the rows between two headings are settings, and no first table or rows before a slip."""
    few = len(above) < min(5, len(below))
    if heading.after_gap:
        return few
    named = len(profile.typed) > 1 and len(set(heading.filled)) == len(heading.filled)
    # Each setting has its name in a first cell, where the data may have none.
    keyed = all(row.sorts[0] == TEXT for row in above)
    if keyed and all(row.sorts[0] != TEXT for row in below):
        return True
    return few and named and (keyed or len(above) == 1) and not _recurring(heading, below)


def _names(layout: FileLayout, row: Row, sparse: bool = False) -> list[str] | None:
    """A name for each column, if the row can be read so."""
    profile, cells = layout.profile, list(row.cells)
    mark = _MARK.match(cells[0]) if row.marked else None
    if mark:
        rest = cells[0][mark.end() :]
        spaced = layout.separator in (SPACES, ALIGNED)  # Then a mark that stands alone is no name.
        commented = layout.separator == SPACES or sum(other.marked for other in layout.rows[:50]) > 1
        if rest and not rest.startswith("of ") and (commented or cells[0][0] in "#/"):
            cells[0] = rest
        elif not rest and (len(cells) > profile.width or (spaced and not sparse)):
            del cells[0]
        if len(cells) == 1 and profile.extent > 1:
            cells = rest.replace(",", " ").split()
    if layout.separator == SPACES or mark:
        cells = _as_phrases(cells, profile.width)
    filled = [index for index, cell in enumerate(cells) if cell]
    if not filled or not (
        sparse or (2 * len(filled) >= profile.extent and (filled != [0] or profile.extent == 1))
    ):
        return None
    if mark and 2 * sum(cell[:1].isdigit() for cell in cells) > len(cells) and not sparse:
        return None  # Data that was commented out.
    if mark and cells[0].endswith(":") and not sparse:
        return None  # A setting, such as Octave's "# columns: 2".
    if len(cells) >= profile.extent and filled[-1] < profile.width:
        return cells
    below = (other for other in layout.rows if other.line > row.line and profile.is_data(other))
    if (
        layout.separator != SPACES
        and filled[-1] >= profile.width
        and any(len(o.cells) == filled[-1] + 1 for o in below)
    ):
        return cells  # Most rows end early.
    if profile.without_remark(cells) != cells:
        return cells[:-1]
    if len(cells) == profile.extent - 1 and not mark and _has_row_names(layout, row):
        return ["", *cells]
    return None


def _as_phrases(words: list[str], width: int) -> list[str]:
    """Undoes splitting at spaces in "Columns: time (s) speed (m/s)"."""
    if len(words) > width and words[0].endswith(":"):
        words = words[1:]
    if len(words) > width:
        words = re.findall(r"[^\0]+(?:\0[(\[][^)\]]{0,40}[)\]])?", "\0".join(words))
    return [word.replace("\0", " ") for word in words]


def _has_row_names(layout: FileLayout, header: Row) -> bool:
    """R leaves out the name of its first column, which holds distinct labels or whole numbers."""
    rows = [row for row in layout.rows if row.line > header.line and layout.profile.spans(row)]
    labels = [row.cells[0] for row in rows]
    plausible = all(row.sorts[0] != NUMBER or row.cells[0].isdigit() for row in rows)
    return plausible and len(set(labels)) == len(labels)


def _holds_units(layout: FileLayout, row: Row, names: Sequence[str] = ()) -> bool:
    """By their spelling or, under a full row of `names`, by being shorter or blank above the labels."""
    cells = [cell for index, cell in enumerate(row.cells) if cell and index in layout.profile.typed]
    if set(row.filled) <= {"-", "–", "[-]"}:  # No column has a unit.
        return True
    if not cells or layout.profile.is_data(row) or row.marked:
        return False
    if 2 * sum(bool(_UNIT.fullmatch(cell)) for cell in cells) > len(cells):
        return True
    if len(set(names) - {""}) < layout.profile.extent:
        return False
    labels = [cell for index, cell in enumerate(row.cells[: len(names)]) if index not in layout.profile.typed]
    shorter = len(names) > 2 and len("".join(row.cells)) < len("".join(names))
    return shorter or (bool(labels) and MISSING.issuperset(labels))


def _take_header(layout: FileLayout, index: int, names: list[str]) -> None:
    """The row just above the data may hold only units, or the lower half of each name."""
    rows, profile = layout.rows, layout.profile
    layout.start = index + 1
    for _ in range(3):
        row = rows[index]
        upper = _names(layout, rows[index - 1]) if index and not row.after_gap else None
        if not upper or rows[index - 1].marked > row.marked:
            break
        filled = [name for name in names if name]
        below_limit = len(set(upper) - {""}) == len(names) and all(
            n[:1] == "<" for i, n in enumerate(names) if i in profile.typed
        )
        if not below_limit and _holds_units(layout, row, upper) and sum(map(bool, upper)) >= len(filled):
            layout.remarks.append(("units_row", row))
            index, names = index - 1, upper
            continue
        one_word = len(profile.typed) == 1 < profile.extent and all(upper) and set(row.sorts) == {TEXT}
        if not below_limit and len(set(filled)) < profile.extent and len(set(upper) - {""}) > 1:
            layout.remarks.append(("joined_header", rows[index - 1]))
            names = _joined(upper, names)
        elif below_limit or one_word:
            # "<0.5" throughout, or a stray word for its only number, makes a row of data look like names.
            layout.start, index, names = index, index - 1, upper
        break
    layout.header, layout.names = rows[index], names


def _joined(upper: list[str], lower: list[str]) -> list[str]:
    """A merged cell leaves its name over the first of its columns."""
    names, group = [], ""
    for position, name in enumerate(lower):
        own = upper[position] if position < len(upper) else ""
        group = own or group
        needs_group = lower.count(name) > 1 and name != group
        names.append(own if not name else f"{group} {name}".strip() if needs_group else name)
    return names
