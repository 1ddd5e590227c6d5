"""The students of a class list, as a registry, a learning platform or a person writes one."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from descentlab.homework import people
from descentlab.homework.people import bare, column_named, headed, heading, id_key
from descentlab.homework.record import Person
from descentlab.messages import say
from descentlab.messages.errors import InputError
from descentlab.tables.notes import excerpt
from descentlab.tables.reading.rows import UNSPLIT, Row
from descentlab.tables.reading.texts import Grid, cell, read_grids
from descentlab.tables.table import Reading

_TITLE_ROWS = 30
_DIGIT = re.compile(r"\d")
_CODE = re.compile(r"\S*\d\S*")
_CODE_AND_NAME = re.compile(r"(\S*\d\S*)\s+(.+)|(\D+)\s+(\S*\d\S*)")
_SHORTENED = re.compile(r"\d(?:[.,]\d+)?e\+\d+", re.IGNORECASE)  # What a spreadsheet makes of a long id.
_HANGUL = re.compile("[가-힣]+")


@dataclass
class ClassList:
    people: list[Person] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)  # A sentence for each row that got no sheet.


@dataclass
class _Layout:
    grid: Grid
    rows: list[Row]
    id: int | None  # Without ids, the names serve.
    names: list[int]
    email: int | None
    header: Row | None = None


def _most(flags: Sequence[object]) -> bool:
    return 2 * sum(map(bool, flags)) > len(flags)


def _name_columns(header: Row) -> list[int]:
    whole = headed(header, people.NAME_HEADING)
    given, family = headed(header, people.GIVEN_NAME_HEADING), headed(header, people.FAMILY_NAME_HEADING)
    # Beside a column for one half of the name, a plain "Name" is the other half.
    return (given or whole)[:1] + (family or (whole if given else []))[:1]


def _code_column(rows: list[Row], width: int, email: int | None, names: Sequence[int] = ()) -> int | None:
    """The first whose cells are distinct codes. A count of the rows serves only if nothing else does."""
    columns = {at: [cell(row, at) for row in rows] for at in range(width) if at not in (email, *names)}
    codes = [
        at
        for at, cells in columns.items()
        if _most([_CODE.fullmatch(text) for text in cells]) and len(set(cells)) > 0.8 * len(cells)
    ]
    counts = [at for at in codes if _most([text.isdigit() and len(text) < 4 for text in columns[at]])]
    firm = [at for at in codes if at not in counts] + [email]
    return next((at for at in (*firm, *counts) if at is not None), None)


def _under_header(grid: Grid, at: int, id_column: str | None, name_columns: Sequence[str]) -> _Layout | None:
    header, rows = grid.rows[at], grid.rows[at + 1 :]
    if len(header.filled) == 1 and _most([len(row.filled) > 1 for row in rows]):
        return None
    filled = [
        column
        for column in range(len(header.cells))
        if _most([cell(row, column) for row in rows or [header]])
    ]
    ids = [column for each in people.ID_HEADINGS for column in headed(header, each) if column in filled]
    emails = [column for column in headed(header, people.EMAIL_HEADING) if column in filled]
    names = [column_named(header, name) for name in name_columns] or _name_columns(header)
    if id_column:
        ids = [column_named(header, id_column)]
    if not (ids or names or emails):
        return None
    email = next(iter(emails), None)
    code = _code_column(rows or [header], len(header.cells), email, names)
    if code is not None and not ids and _CODE.fullmatch(header.cells[code]):
        return None  # It is a student's row, with a role such as "Student".
    return _Layout(grid, rows, ids[0] if ids else code, names, email, header)


def _split_at_code(row: Row) -> Row:
    found = _CODE_AND_NAME.fullmatch(row.cells[0])
    return replace(row, cells=[found[1] or found[4], found[2] or found[3]]) if found else row


def _by_content(grid: Grid, id_column: str | None, name_columns: Sequence[str]) -> _Layout:
    rows, width = grid.rows, grid.width
    if grid.separator == UNSPLIT and _most([_CODE_AND_NAME.fullmatch(row.cells[0]) for row in rows]):
        rows, width = list(map(_split_at_code, rows)), 2
    widest = max(rows, key=lambda row: len(row.cells))
    columns = {at: [cell(row, at) for row in rows] for at in range(width)}
    email = next((at for at, cells in columns.items() if _most(["@" in text for text in cells])), None)
    code = column_named(widest, id_column) if id_column else _code_column(rows, width, email)
    words = [
        at
        for at, cells in columns.items()
        if at not in (code, email) and _most([text and not _DIGIT.search(text) for text in cells])
    ]
    varied = [at for at in words if len(set(columns[at])) > min(len(rows) - 1, max(1, len(rows) / 3))]
    names = [column_named(widest, name) for name in name_columns] or varied[:2]
    return _Layout(grid, rows, code, names, email)


def _headed_layout(grid: Grid, id_column: str | None, name_columns: Sequence[str]) -> _Layout | None:
    tops = range(min(len(grid.rows), _TITLE_ROWS))
    known = next((at for at in tops if _under_header(grid, at, None, ())), None)
    if known is not None:
        return _under_header(grid, known, id_column, name_columns)
    # Unknown headings show their row only when one is given in words. A letter fits any row.
    words = {heading(name) for name in (id_column, *name_columns) if name and len(name) > 1}
    given = next((at for at in tops if words & set(map(heading, grid.rows[at].cells))), None)
    return None if given is None else _under_header(grid, given, id_column, name_columns)


def _layouts(grids: list[Grid], id_column: str | None, name_columns: Sequence[str]) -> list[_Layout]:
    """One for each sheet that has a list."""
    grids = grids if grids[0].sheet else grids[:1]
    layouts = [layout for grid in grids if (layout := _headed_layout(grid, id_column, name_columns))]
    return layouts or [_by_content(max(grids, key=lambda grid: len(grid.rows)), id_column, name_columns)]


def _person(row: Row, layout: _Layout) -> Person:
    parts = [" ".join(cell(row, column).split()) for column in layout.names]
    is_given_first = layout.header and layout.names == _name_columns(layout.header)
    is_korean = is_given_first and all(map(_HANGUL.fullmatch, parts))
    name = "".join(parts[::-1]) if is_korean else " ".join(filter(None, parts))
    written = name if layout.id is None else bare(cell(row, layout.id))
    if _SHORTENED.fullmatch(written):
        raise InputError("homework.shortened_id", line=row.line, id=written)
    return Person(id=re.sub(r"^(\d+)\.0+$", r"\1", written), name=name, email=cell(row, layout.email))


def read_class_list(
    content: bytes, reading: Reading, id_column: str | None = None, name_columns: Sequence[str] = ()
) -> ClassList:
    layout, *others = _layouts(read_grids(content, reading), id_column, name_columns)
    for row in layout.grid.rows:
        row.check_quotes()
    found = ClassList(notes=list(map(str, layout.grid.notes)))
    if others:
        sheets = ", ".join(excerpt(str(other.grid.sheet)) for other in others)
        found.left_out.append(say("homework.other_lists", name=layout.grid.sheet, sheets=sheets))
    listed = [(row, _person(row, layout)) for row in layout.rows]
    are_codes = _most([_CODE.fullmatch(person.id) for _, person in listed])
    are_named = _most([person.name for _, person in listed])
    lines: dict[str, tuple[int, Person]] = {}
    for row, person in listed:
        key, text = id_key(person.id), excerpt(" ".join(row.filled))
        if layout.header and row.cells == layout.header.cells:
            continue
        # Above the first student of a list without headings may stand a title, or headings that are unknown.
        has_id = not are_codes or bool(_CODE.fullmatch(person.id))
        if layout.header or lines:
            is_student = has_id or (are_named and bool(person.name))
        else:
            is_student = has_id and (bool(person.name) or not are_named)
        if layout.header and row.extent > len(layout.header.cells):
            found.left_out.append(say("homework.long_row", line=row.line, text=text))
        elif not key or not is_student:
            found.left_out.append(say("homework.no_id", line=row.line, text=text))
        elif key not in lines:
            lines[key] = row.line, person
        elif lines[key][1] == person and layout.id is not None:
            found.notes.append(say("homework.listed_again", line=row.line, student=excerpt(str(person))))
        else:
            raise InputError("homework.same_id", first=lines[key][0], line=row.line, id=excerpt(person.id))
    found.people = [person for _, person in lines.values()]
    if not found.people:
        raise InputError("homework.no_students")
    return found
