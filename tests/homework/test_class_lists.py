"""Class lists as registries, learning platforms and people write them."""

import pytest

from descentlab.homework.class_list import read_class_list
from descentlab.homework.people import id_key
from descentlab.messages.errors import InputError
from descentlab.tables.table import Reading
from tests.homework.classroom import as_workbook

BOTH = [("007", "Minji Kim"), ("0012", "Zoë Müller")]
KOREAN = [("2024-001", "김민지"), ("2024-002", "이서준")]


def read(content, *columns):
    return read_class_list(content.encode() if isinstance(content, str) else content, Reading(), *columns)


def pairs(content, *columns):
    return [(person.id, person.name) for person in read(content, *columns).people]


@pytest.mark.parametrize(
    ("content", "people"),
    [
        ("id,name\n007,Minji Kim\n0012,Zoë Müller", BOTH),
        ("007,Minji Kim\r\n\r\n0012,Zoë Müller\r\n".encode("cp1252"), BOTH),
        ("007,Minji Kim,Student\n0012,Zoë Müller,Student\n", BOTH),
        ("007 Minji Kim\n0012   Zoë Müller\n", BOTH),
        ("Minji Kim\t007\nZoë Müller\t0012\n".encode("utf-16"), BOTH),
        ("1,Minji,Kim,007,Maths\n2,Zoë,Müller,0012,Maths\n", BOTH),
        ("sep=;\nNr;Nachname;Vorname;Matrikelnummer\n1;Kim;Minji;007\n2;Müller;Zoë;0012\n", BOTH),
        ('Optimization, autumn\n\nNo.,Name,Student no.\n1,Minji Kim,\'007\n2,Zoë Müller,"=""0012"""\n', BOTH),
        (
            "First name,Last name,ID number,Email address\nMinji,Kim,007,a@x.org\nZoë,Müller,0012,b@x.org\n",
            BOTH,
        ),
        ("Student,ID,SIS User ID,Section\nMinji Kim,5511,007,A\nZoë Müller,5512,0012,A\n", BOTH),
        ("Name,ID number,Email\nA B,,a@x.org\nC D,,c@x.org\n", [("a@x.org", "A B"), ("c@x.org", "C D")]),
        ("007\n0012\n", [("007", ""), ("0012", "")]),
        ("No,Name,Email\n1,A B,a@x.org\n2,C D,c@x.org\n", [("a@x.org", "A B"), ("c@x.org", "C D")]),
        ("성,이름,학번\n남궁,현,2024-003\n", [("2024-003", "남궁현")]),
        ("ID\n007\n", [("007", "")]),
        ("mkim\nzmuller\n", [("mkim", "mkim"), ("zmuller", "zmuller")]),
        ("Name\nMinji Kim\nZoë Müller\n", [(name, name) for _, name in BOTH]),
        ("Kim, Minji\nKim, Jun\nLee, Jun\n", [(name, name) for name in ("Kim Minji", "Kim Jun", "Lee Jun")]),
        (
            "출석부\n번호,학과,학번,성명\n1,수학과,2024-001,김민지\n2,수학과,2024-002,이서준\n".encode(
                "cp949"
            ),
            KOREAN,
        ),
        ("이름,성,ID 번호\n민지,김,2024-001\n서준,이,2024-002\n", KOREAN),
        (as_workbook([["Autumn"]], [["ID", "Name"], ["007", "Minji Kim"], ["0012", "Zoë Müller"]]), BOTH),
        (
            as_workbook([["ID"], [202400123456], [202400123457.0]]),
            [("202400123456", ""), ("202400123457", "")],
        ),
    ],
    ids=lambda value: "",
)
def test_every_student_is_found(content, people):
    assert pairs(content) == people
    assert read(content).left_out == []


def test_columns_can_be_named_by_heading_or_by_letter():
    content = "Seat,Kennung,Rufname\n4711,007,Minji Kim\n4712,0012,Zoë Müller\n"
    assert pairs(content, "kennung", ["Rufname"]) == pairs(content, "B", ["C"]) == BOTH
    with pytest.raises(InputError, match="B “Kennung”"):
        read(content, "Kenung")


@pytest.mark.parametrize(
    ("content", "line"),
    [
        ("MATH301\n007,Minji Kim\n0012,Zoë Müller\n", 1),
        ("Kennung,Rufname\n007,Minji Kim\n0012,Zoë Müller\n", 1),
        ("Name,ID\nMinji Kim,007\nLee, Jun,009\nZoë Müller,0012\n", 3),
    ],
)
def test_a_title_or_a_shifted_row_is_no_student(content, line):
    assert pairs(content) == BOTH
    assert [each[:6] for each in read(content).left_out] == [f"Line {line}"]


def test_a_second_sheet_of_students_is_reported():
    found = read(as_workbook([["ID"], ["007"]], [["ID"], ["0012"]]))
    assert len(found.people) == 1 and "others list students too: Sheet1" in found.left_out[0]


def test_a_row_without_a_student_is_reported():
    found = read("ID,Name\n,Points Possible\n007,Minji Kim\n0012,Zoë Müller\n007,Minji Kim\nTotal: 2,\n")
    assert [person.id for person in found.people] == ["007", "0012"]
    assert [each[:6] for each in found.left_out + found.notes] == ["Line 2", "Line 6", "Line 5"]


@pytest.mark.parametrize(
    ("content", "error"),
    [
        ("ID,Name\n007,A\n7,B\n", "Lines 2 and 3 have the same id"),
        ("Name\nMinji Kim\nMinji Kim\n", "Lines 2 and 3 have the same id"),
        ("ID,Name\n2.024E+11,A\n", "a spreadsheet has rounded it"),
        ('ID,Name\n1,"A\n2,B\n', "quotation mark"),
        ("ID,Name\n", "no students"),
        ("\n", "empty"),
        (b"%PDF-1.4", "table"),
    ],
)
def test_what_would_give_wrong_sheets_is_refused(content, error):
    with pytest.raises(InputError, match=error):
        read(content)


def test_the_spellings_of_an_id():
    assert {
        id_key(each) for each in ("01200", "1200", "1200.0", "1,200", " 1 200", "'01200", "１２００")
    } == {"1200"}
    assert len({id_key(each) for each in ("1-11", "11-1", "111", "1110", "0", "a1", "a01")}) == 7
