"""The marks as tables, in CSV for a gradebook and in a workbook, where an id keeps its leading zeros."""

import csv
import io
from collections.abc import Sequence
from typing import Any

from openpyxl import Workbook
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.styles import Font

from descentlab.homework.marking import Marking
from descentlab.homework.record import Homework
from descentlab.homework.working import written
from descentlab.messages import say
from descentlab.operations.exports.table import as_text

Rows = Sequence[Sequence[str | float | None]]  # The header first.
_NARROWEST, _WIDEST = 9, 70  # Columns, in characters.


def _marks(marking: Marking) -> Rows:
    count = len(marking.homework.kinds)
    header = [
        "id",
        "name",
        "email",
        "total",
        "out_of",
        "status",
        *(f"problem_{at + 1}" for at in range(count)),
    ]
    rows = (
        [who.id, who.name, who.email, paper.total, count, paper.status]
        + ([mark.worth for mark in paper.marks] or [None] * count)
        for paper in marking.papers
        for who in [paper.student]
    )
    return [header, *rows]


def _slips(marking: Marking) -> Rows:
    header = ["id", "name", "problem", "kind", "verdict", "slip", "answer", "expected", "message", "line"]
    rows: list[list[Any]] = [header]
    for student, marks in marking.papers:
        for at, mark in enumerate(marks):
            line, text, _ = mark.given or (None, None, None)
            problem = [student.id, student.name, at + 1, marking.homework.kinds[at]]
            answer = [text, written(student.exercises[at]), mark.message, line]
            if mark.verdict != "right":
                rows.append([*problem, mark.verdict, mark.slip, *answer])
    return rows


def _class_slips(marking: Marking) -> Rows:
    rows = (
        [each.slip, each.students, each.answers, " ".join(map(str, each.problems)), each.sentence]
        for each in marking.common_slips()
    )
    return [["slip", "students", "answers", "problems", "message"], *rows]


def _csv(rows: Rows) -> bytes:
    """Excel needs the byte-order mark to read it as UTF-8."""
    text = io.StringIO()
    csv.writer(text).writerows(
        [as_text(each) if isinstance(each, str) else each for each in row] for row in rows
    )
    return text.getvalue().encode("utf-8-sig")


def _workbook(tables: dict[str, Rows]) -> bytes:
    book, file = Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in tables.items():
        sheet = book.create_sheet(name)
        sheet.freeze_panes = "A2"
        for line, row in enumerate(rows, 1):
            for column, value in enumerate(row, 1):
                if isinstance(value, str):
                    cell = sheet.cell(line, column, ILLEGAL_CHARACTERS_RE.sub(" ", value) or None)
                    cell.data_type, cell.number_format = "s", "@"  # Never a formula, even once edited.
                else:
                    sheet.cell(line, column, value)
        for cell, values in zip(sheet[1], zip(*rows, strict=True), strict=True):
            cell.font = Font(bold=True)
            longest = max(len(str(value or "").encode()) for value in values)
            sheet.column_dimensions[cell.column_letter].width = min(max(longest + 3, _NARROWEST), _WIDEST)
    book.save(file)
    return file.getvalue()


def tables_of(marking: Marking) -> dict[str, bytes]:
    """By the name of the file."""
    tables = {"marks": _marks(marking), "slips": _slips(marking), "class-slips": _class_slips(marking)}
    return {f"{name}.csv": _csv(rows) for name, rows in tables.items()} | {"marks.xlsx": _workbook(tables)}


def blank_answers(homework: Homework) -> bytes:
    """To type answers from paper into. Its cells are text, so that 3/4 doesn't turn into a date."""
    problems = [say("homework.problem_number", number=at + 1) for at in range(len(homework.kinds))]
    rows = ([student.id, student.name, *[""] * len(problems)] for student in homework.students)
    return _workbook({"answers": [[say("homework.id"), say("homework.name"), *problems], *rows]})
