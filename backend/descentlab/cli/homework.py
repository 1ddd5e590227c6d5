"""Make a sheet of problems for each student of a class, or mark the answers that come back."""

import os
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from descentlab.messages import LANGUAGES, say, speaking
from descentlab.messages.errors import InputError

if TYPE_CHECKING:
    from descentlab.homework.record import Homework
    from descentlab.tables.table import Reading

NOT_WRITTEN, BAD_INPUT, NEEDS_A_LOOK = 1, 2, 3
_MOST_LINES = 20  # Of one sort, in the terminal. The report has them all.
_SLIPS_SHOWN = 3
_EXIT_CODES = (
    "exit codes: 0 done, 1 a file can't be written, 2 bad input, 3 written, but some rows need a look"
)


def _share(text: str) -> float:
    if not 0 <= float(text) <= 1:
        raise ArgumentTypeError("give a number from 0 to 1")
    return float(text)


def declare(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(title="actions", metavar="ACTION", dest="action", required=True)
    making = actions.add_parser("make", help="write the sheets and their key", epilog=_EXIT_CODES)
    add = making.add_argument
    add("table", metavar="CLASS_LIST", help="a CSV, text or Excel file with a row for each student")
    add("--kinds", required=True, help="one for each problem, as in gradient,step,momentum,adam")
    add("--secret", required=True, help="any words. With a student's id, they fix the numbers")
    add("--out", type=Path, default=Path("homework"), metavar="FOLDER", help="by default, homework")
    add("--title", help="at the top of each sheet")
    add("--language", choices=LANGUAGES, default="en", help="of the sheets, the key and the messages")
    add("--name", action="append", default=[], metavar="COLUMN", help="the names; twice for two columns")

    marking = actions.add_parser("mark", help="write the marks and the slips", epilog=_EXIT_CODES)
    add = marking.add_argument
    add("folder", type=Path, metavar="FOLDER", help="the one that `make` wrote")
    add("table", metavar="ANSWERS", help="a CSV or Excel file, from a form or a spreadsheet")
    add("--out", type=Path, metavar="FOLDER", help="by default, marks within the homework's folder")
    add("--keep", choices=("last", "first"), default="last", help="of repeated answers (last)")
    add("--imprecise", type=_share, default=0, metavar="MARK", help="for a close but too rough answer (0)")
    add("--language", choices=LANGUAGES, help="of the report and the messages; by default, the sheets'")
    add("--columns", nargs="+", default=[], metavar="COLUMN", help="the answers, one for each problem")

    for action in (making, marking):
        add = action.add_argument
        add("--id", metavar="COLUMN", help="the ids. A COLUMN is a heading or a letter")
        add("--sheet", metavar="NAME", help="of a workbook")
        add("--separator", metavar="MARK", help="a character, or comma, semicolon or tab")
        add("--encoding", metavar="NAME", help="such as cp949")


def _tell(lines: Iterable[str], stream: TextIO, most: int | None = None) -> None:
    from descentlab.library.display import harmless

    lines = list(lines)
    for line in lines[:most]:
        print(harmless(line), file=stream)
    if most and len(lines) > most:
        print(say("homework.more", count=len(lines) - most), file=stream)


def _table(arguments: Namespace) -> tuple[bytes, "Reading"]:
    from descentlab.library.data import file_bytes, reading_of

    overrides = {name: getattr(arguments, name) for name in ("sheet", "separator", "encoding")}
    return file_bytes(arguments.table), reading_of(overrides)


def _write(files: dict[Path, bytes], table: str) -> bool:
    if clash := next((path for path in files if path.exists() and os.path.samefile(path, table)), None):
        raise InputError("library.same_file", path=clash)
    for path, content in files.items():
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        except OSError as error:
            _tell([f"descentlab: {say('library.unwritable', path=path, reason=error.strerror)}"], sys.stderr)
            return False
    return True


def _make(arguments: Namespace) -> int:
    from descentlab.homework.class_list import read_class_list
    from descentlab.homework.folder import homework_files, with_earlier_students
    from descentlab.homework.setting import set_homework
    from descentlab.operations.context import Context
    from descentlab.schema.validation import printable
    from descentlab.tables.notes import excerpt, listed
    from descentlab.tables.storing.store import DatasetStore

    folder, context = arguments.out, Context(DatasetStore())
    found = read_class_list(*_table(arguments), arguments.id, arguments.name)
    kinds = arguments.kinds.lower().replace(",", " ").replace("-", "_").split()
    title = printable(arguments.title or say("homework.title"), 200)
    homework = set_homework(found.people, kinds, arguments.secret, title, context)
    homework, kept = with_earlier_students(homework, folder)
    if not _write(homework_files(homework, folder, context), arguments.table):
        return NOT_WRITTEN
    first, last = (excerpt(str(homework.students[at])) for at in (0, -1))
    made = say("homework.made", count=len(homework.students), first=first, last=last, code=homework.code)
    notes = found.notes + [say("homework.kept", students=listed(kept))] * bool(kept)
    _tell(
        [made, *notes, say("homework.print", sheets=folder / "sheets.html", key=folder / "key.html")],
        sys.stdout,
    )
    _tell(found.left_out, sys.stderr)
    return NEEDS_A_LOOK if found.left_out else 0


def _mark(arguments: Namespace, homework: "Homework", folder: Path) -> int:
    from descentlab.homework.answers import Choices, read_answers
    from descentlab.homework.folder import marking_files
    from descentlab.homework.marking import mark_homework
    from descentlab.homework.pages import summary
    from descentlab.operations.context import Context
    from descentlab.tables.storing.store import DatasetStore

    choices = Choices(arguments.id, arguments.columns, arguments.keep == "first")
    answers = read_answers(*_table(arguments), homework, choices)
    marking = mark_homework(homework, answers, arguments.imprecise, Context(DatasetStore()))
    if not _write(marking_files(marking, folder), arguments.table):
        return NOT_WRITTEN
    _tell(marking.notes, sys.stdout, _MOST_LINES)
    slips = (
        "  " + say("homework.slip_count", count=slip.students, sentence=slip.sentence)
        for slip in marking.common_slips()[:_SLIPS_SHOWN]
    )
    written = say("homework.written", marks=folder / "marks.csv", report=folder / "report.html")
    _tell(["", summary(marking), *slips, written], sys.stdout)
    if not marking.doubts:
        return 0
    sys.stdout.flush()
    _tell(["", f"{say('homework.to_look_at')}. {say('homework.what_to_do')}"], sys.stderr)
    _tell([f"  {doubt}" for doubt in marking.doubts], sys.stderr, _MOST_LINES)
    return NEEDS_A_LOOK


def execute(arguments: Namespace) -> int:
    from descentlab.homework.record import FILE, read_homework

    language = arguments.language or "en"
    try:
        with speaking(language):
            if arguments.action == "make":
                return _make(arguments)
            record = arguments.folder if arguments.folder.is_file() else arguments.folder / FILE
            homework = read_homework(record)
        with speaking(language := arguments.language or homework.language):
            return _mark(arguments, homework, arguments.out or record.parent / "marks")
    except InputError as error:
        with speaking(language):
            _tell([f"descentlab: {error}"], sys.stderr)
        return BAD_INPUT
