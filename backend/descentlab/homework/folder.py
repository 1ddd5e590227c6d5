"""The files of a homework's folder. Sheets that may have been handed out are never replaced by others."""

import re
from collections.abc import Iterator
from pathlib import Path

from descentlab.homework.marking import Marking
from descentlab.homework.pages import key_page, report_page, sheets_page
from descentlab.homework.people import id_key
from descentlab.homework.record import FILE, Homework, Student, read_homework
from descentlab.homework.spreadsheets import blank_answers, tables_of
from descentlab.messages.errors import InputError
from descentlab.operations.context import Context
from descentlab.tables.notes import excerpt

_BLANK_ANSWERS = "answers.xlsx"
_LONGEST_NAME = 60


def _sheet_files(homework: Homework) -> Iterator[tuple[str, Student]]:
    taken = set()
    for place, student in enumerate(homework.students, 1):
        name = "sheet-" + re.sub(r"[^\w.@-]", "_", student.id[:_LONGEST_NAME])
        name += f"~{place}" * (name.casefold() in taken)
        taken.add(name.casefold())
        yield f"sheets/{name}.html", student


def _check_ids(earlier: Homework, homework: Homework) -> None:
    """Where rows are merely counted, a student who is put in between takes the next one's id and numbers."""
    names = {id_key(student.id): student.name for student in homework.students}
    listed = set(names.values())
    for student in earlier.students:
        if (
            student.name
            and student.name in listed
            and names.get(id_key(student.id)) not in (None, student.name)
        ):
            raise InputError("homework.id_moved", id=excerpt(student.id), name=excerpt(student.name))


def with_earlier_students(homework: Homework, folder: Path) -> tuple[Homework, list[str]]:
    """Whoever has a sheet in the folder stays in it, even if the list has lost them. And who those are."""
    if not (folder / FILE).exists():
        return homework, []
    earlier = read_homework(folder / FILE)
    if earlier.code != homework.code:
        raise InputError("homework.other_homework", folder=folder, code=earlier.code)
    _check_ids(earlier, homework)
    keys = {id_key(student.id) for student in homework.students}
    kept = [student for student in earlier.students if id_key(student.id) not in keys]
    names = [excerpt(str(student)) for student in kept]
    return homework.model_copy(update={"students": homework.students + kept}), names


def homework_files(homework: Homework, folder: Path, context: Context) -> dict[Path, bytes]:
    files = {
        FILE: homework.model_dump_json().encode(),
        "sheets.html": sheets_page(homework, homework.students),
        "key.html": key_page(homework, context),
        **{name: sheets_page(homework, [student]) for name, student in _sheet_files(homework)},
    }
    if not (folder / _BLANK_ANSWERS).exists():  # It may have been filled in.
        files[_BLANK_ANSWERS] = blank_answers(homework)
    return {folder / name: content for name, content in files.items()}


def marking_files(marking: Marking, folder: Path) -> dict[Path, bytes]:
    files = tables_of(marking) | {"report.html": report_page(marking)}
    return {folder / name: content for name, content in files.items()}
