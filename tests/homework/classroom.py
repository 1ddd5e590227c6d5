"""A made-up class, whose students read their printed sheets and answer without the engine."""

import csv
import html
import io
import re

import openpyxl

from descentlab.cli import main
from tests.operations.steps.by_hand import solved, written

KINDS = "gradient,second_step,newton"
CLASS = [
    ["Student ID", "Name", "Email"],
    ["007", "Kim, Minji", "minji@example.org"],
    ["0012", "Zoë Müller", "zoe@example.org"],
    ["0345", "김서준", "seojun@example.org"],
]


def as_csv(rows, separator=",", encoding="utf-8"):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(rows)
    return text.getvalue().encode(encoding)


def as_workbook(*sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def make(folder, *options, people=CLASS, kinds=KINDS, secret="autumn owl"):
    table = folder.with_name(f"{folder.name}-class")
    table.write_bytes(as_csv(people))
    return main(
        ["homework", "make", str(table), "--kinds", kinds, "--secret", secret, "--out", str(folder), *options]
    )


def questions(folder, student):
    page = (folder / "sheets" / f"sheet-{student}.html").read_text(encoding="utf-8")
    return [html.unescape(each) for each in re.findall(r'class="question">(.*?)</p>', page)]


def answers(folder, student, slip=None):
    return [written(solved(question, slip)) for question in questions(folder, student)]


def read_csv(path):
    return list(csv.DictReader(io.StringIO(path.read_text(encoding="utf-8-sig"))))
