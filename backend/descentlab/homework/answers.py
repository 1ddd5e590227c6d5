"""What each student handed in, from a table of answers. Every row ends up with a student or in a remark."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import polars as pl

from descentlab.homework.columns import Columns, chosen_columns, numbered_columns
from descentlab.homework.owners import Clue, clues_in
from descentlab.homework.people import bare, headings
from descentlab.homework.record import Homework, Student
from descentlab.messages import say
from descentlab.messages.errors import InputError
from descentlab.tables.cells.kinds import typed_columns
from descentlab.tables.cells.spellings import DATE, sort_of
from descentlab.tables.cells.text_column import Conventions
from descentlab.tables.notes import excerpt, listed
from descentlab.tables.reading.rows import Row
from descentlab.tables.reading.texts import Grid, cell, read_grids
from descentlab.tables.table import Reading

_TITLE_ROWS = 30
_BLANKS = "-–—; "  # Moodle writes a dash.
_PART = re.compile(r"\bpart \d+: ?")  # Of a Moodle question with several boxes.
_ZONE = re.compile(r"\s+(?:GMT[-+][\d:]+|(?![AP]M)[A-Z]{2,5})$")  # Google Forms adds the same to every time.


class Given(NamedTuple):
    line: int
    text: str
    fault: str | None = None  # Why the text can't be trusted to be this problem's answer.


@dataclass
class Answers:
    given: dict[int, list[Given | None]] = field(default_factory=dict)  # By place in the class.
    notes: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)  # What the lecturer has to look at.


@dataclass(frozen=True)
class Choices:
    id_column: str | None = None
    columns: Sequence[str] = ()
    keep_first: bool = False


class _Table(NamedTuple):
    grid: Grid
    header: Row
    rows: list[Row]
    columns: Columns
    clues: list[Clue]


def _headers(grid: Grid, homework: Homework, chosen: Sequence[str]) -> Iterator[tuple[int, Columns]]:
    names = [exercise.names for exercise in homework.students[0].exercises]
    for at, row in enumerate(grid.rows[:_TITLE_ROWS]):
        try:
            columns = chosen_columns(row, chosen) if chosen else numbered_columns(row, names)
        except InputError:
            continue
        if columns and len(row.filled) > 1:
            yield at, columns


def _table(grid: Grid, at: int, columns: Columns, homework: Homework, choices: Choices) -> _Table:
    header, taken = grid.rows[at], [column for own in columns for column in own]
    rows = [row for row in grid.rows[at + 1 :] if row.cells != header.cells]
    if not rows and not choices.columns:
        raise InputError("homework.no_rows")
    clues = clues_in(header, rows or [header], taken, homework.students, choices.id_column)
    if clues[0].owner(header) is not None:
        if not choices.columns:  # Its numbers are a student's answers, and no headings.
            raise InputError("homework.no_answer_columns", count=len(columns), columns=headings(header))
        rows = grid.rows[at:]
    return _Table(grid, header, rows, columns, clues)


def _find_table(grids: list[Grid], homework: Homework, choices: Choices) -> tuple[_Table, list[str]]:
    """And the other sheets that hold answers too."""
    tables, errors = list[_Table](), list[InputError]()
    for grid in grids:
        if (found := next(_headers(grid, homework, choices.columns), None)) and (grid.sheet or not tables):
            try:
                tables.append(_table(grid, *found, homework, choices))
            except InputError as error:
                errors.append(error)
    if tables:
        return tables[0], [str(table.grid.sheet) for table in tables[1:]]
    if errors:
        raise errors[0]
    likeliest = max(grids, key=lambda grid: len(grid.rows)) if grids[0].sheet else grids[0]
    header = next((row for row in likeliest.rows if 2 * len(row.filled) > likeliest.width), likeliest.rows[0])
    chosen_columns(header, choices.columns)
    raise InputError("homework.no_answer_columns", count=len(homework.kinds), columns=headings(header))


def _plain_time(text: str) -> str:
    """In Korean, Google Forms puts the half of the day last, where only English has it."""
    time = _ZONE.sub("", text)
    return re.sub("오전$", "AM", re.sub("오후$", "PM", time))


def _order_of(texts: list[str]) -> tuple[int, ...] | None:
    """None if it depends on whether the day or the month comes first."""
    orders = set()
    for date_order in ("dmy", "mdy"):
        conventions = Conventions(date_order=date_order, from_file=True)
        [times] = typed_columns(["time"], [pl.Series("time", texts)], conventions)
        if times.kind == "date" and not times.missing:
            orders.add(tuple(times.values.argsort(kind="stable")))
    return orders.pop() if len(orders) == 1 else None


def _in_time_order(table: _Table, rows: list[Row]) -> tuple[list[Row], str]:
    """By the last column that has a time in every row, as "Completed" follows "Started". Says which."""
    taken = {column for own in table.columns for column in own}
    for column in sorted(set(range(len(table.header.cells))) - taken, reverse=True):
        texts = [_plain_time(cell(row, column)) for row in rows]
        if all(sort_of(text) == DATE for text in texts) and (order := _order_of(texts)):
            name = excerpt(table.header.cells[column])
            return [rows[at] for at in order], say("homework.by_time", column=name)
    return rows, say("homework.by_rows")


def _given(table: _Table, row: Row) -> list[Given | None]:
    width, last = len(table.header.cells), max(map(max, table.columns))
    is_long = row.extent > width or len(row.cells) > max(width, table.grid.width)
    if is_long or len(row.cells) <= last:
        fault = say("homework.ragged", found=len(row.cells), expected=width)
        return [Given(row.line, table.grid.separator.join(row.cells), fault)] * len(table.columns)
    texts = ([_PART.sub("", bare(row.cells[column])) for column in own] for own in table.columns)
    return [Given(row.line, text) if text.strip(_BLANKS) else None for text in map("; ".join, texts)]


def _owner(table: _Table, row: Row, students: Sequence[Student], answers: Answers) -> int | None:
    owners = [clue.owner(row) for clue in table.clues]
    known = list(dict.fromkeys(owner for owner in owners if owner is not None))
    written = excerpt(", ".join(filter(None, (cell(row, clue.column) for clue in table.clues))))
    if not known:
        text = written or excerpt(" ".join(row.filled))
        answers.doubts.append(say("homework.unknown_student", line=row.line, text=text))
        return None
    first, *others = (excerpt(str(students[owner])) for owner in known)
    if others:
        answers.doubts.append(say("homework.two_students", line=row.line, one=first, other=others[0]))
        return None
    if owners[0] is None:
        answers.notes.append(say("homework.taken_for", line=row.line, text=written, student=first))
    return known[0]


def read_answers(content: bytes, reading: Reading, homework: Homework, choices: Choices) -> Answers:
    if choices.columns and len(choices.columns) != len(homework.kinds):
        raise InputError("homework.count_of_columns", count=len(homework.kinds), given=len(choices.columns))
    table, other_sheets = _find_table(read_grids(content, reading), homework, choices)
    for row in table.grid.rows:
        row.check_quotes()

    def quoted(columns: Sequence[int]) -> str:
        return " + ".join(f"“{excerpt(cell(table.header, column))}”" for column in columns)

    who, what = quoted([clue.column for clue in table.clues]), listed(list(map(quoted, table.columns)))
    answers = Answers(notes=[say("homework.read_from", who=who, what=what)])
    answers.doubts += map(str, table.grid.notes)  # Such as a formula without a value, which looks blank.
    if other_sheets:
        answers.doubts.append(
            say("homework.other_sheets", name=table.grid.sheet, sheets=listed(other_sheets))
        )
    given = {row.line: own for row in table.rows if any(own := _given(table, row))}
    owners = {
        row.line: _owner(table, row, homework.students, answers) for row in table.rows if row.line in given
    }
    rows = [row for row in table.rows if owners.get(row.line) is not None]
    if len(rows) > len({owners[row.line] for row in rows}):
        rows, order = _in_time_order(table, rows)
        answers.notes.append(
            say("homework.first_counts" if choices.keep_first else "homework.last_counts", order=order)
        )
    lines = defaultdict(list)
    for row in rows:
        lines[owners[row.line]].append(row.line)
    for place, student in enumerate(homework.students):
        if len(lines[place]) > 1:
            answers.notes.append(
                say("homework.repeated", student=excerpt(str(student)), lines=listed(lines[place]))
            )
        if preferred := [
            given[line] for line in (lines[place] if choices.keep_first else lines[place][::-1])
        ]:
            answers.given[place] = [next(filter(None, tries), None) for tries in zip(*preferred, strict=True)]
    return answers
