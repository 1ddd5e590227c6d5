import io
import re
import zipfile
from datetime import date, datetime, timedelta

import openpyxl
import pytest

from descentlab.messages.errors import InputError
from descentlab.runtime.watch import Watch
from descentlab.tables.reading.reader import read_table
from tests.tables.files import cells, notes, read, refusal

ROWS = [["x", "y"], [1.234, 10], [2.345, 20], [4, 35]]
CLEAN = {"x": [1.234, 2.345, 4], "y": [10, 20, 35]}


def workbook(change=lambda book: None, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    change(book)
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def repacked(data, name, change):
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as new:
        for member in old.namelist():
            new.writestr(member, change(old.read(member)) if member == name else old.read(member))
    return file.getvalue()


def test_a_sheet_is_the_same_table_as_its_csv():
    table = read(workbook(Data=ROWS))
    assert table.id == read("x,y⏎1.234,10⏎2.345,20⏎4,35").id
    assert (table.sheets, table.reading.sheet, table.notes) == (("Data",), "Data", ())


def test_titles_margins_and_totals_follow_the_rules_for_files():
    rows = [["Survey"], [], *([None, *row] for row in ROWS), [], [None, "Total", 65]]
    table = read(workbook(Data=rows))
    assert cells(table) == CLEAN
    assert table.reading.header_row == 3
    assert "line 8" in notes(table)["totals"]


def test_cells_of_every_type():
    rows = [
        ["when", "flag", "typed", "label", "error"],
        [date(2024, 1, 2), True, "1,5", 'say "hi"', "#DIV/0!"],
        [datetime(2024, 1, 3, 6, 30), False, 2.125, "a\tb\nc", 1e-7],
    ]
    assert cells(read(workbook(Data=rows))) == {
        "when": ["2024-01-02", "2024-01-03T06:30"],
        "flag": ["TRUE", "FALSE"],
        "typed": [1.5, 2.125],
        "label": ['say "hi"', "a b c"],
        "error": [None, 1e-7],
    }


@pytest.mark.parametrize("decimal", [None, ".", ","])
def test_real_numbers_are_never_thousands(decimal):
    rows = [["x", "typed"], [1.234, "0,5"], [987, "1,5"]]
    assert cells(read(workbook(Data=rows), decimal=decimal))["x"] == [1.234, 987]


def test_the_first_sheet_with_data_is_read_unless_one_is_chosen():
    def hide(book):
        book["Old"].sheet_state = "hidden"

    data = workbook(
        hide, Cover=[["About"], ["Read me, please"]], Blank=[], Old=ROWS[:3], Data=ROWS, More=[["a"], [1]]
    )
    table = read(data)
    assert cells(table) == CLEAN
    assert table.sheets == ("Cover", "Blank", "Old", "Data", "More")
    assert "“Data”" in notes(table)["sheet"]
    assert cells(read(data, sheet="more")) == cells(read(data, sheet="5")) == {"a": [1]}
    assert "Data" in str(refusal(data, sheet="Other"))
    assert refusal(data, sheet="Blank").key == "reading.empty"


@pytest.mark.parametrize("cell", ["XFD1048576", "XFD3", "Z5000"])
def test_a_stray_far_cell_changes_nothing(cell):
    def stray(book):
        book["Data"][cell] = "oops"

    assert cells(read(workbook(stray, Data=ROWS))) == CLEAN


def test_a_wrong_declared_size_loses_no_rows():
    data = repacked(
        workbook(Data=ROWS), "xl/worksheets/sheet1.xml", lambda xml: xml.replace(b"A1:B4", b"A1:A1")
    )
    assert cells(read(data)) == CLEAN


def test_merged_cells_fill_their_rows_but_not_the_header():
    def merge(book):
        for cells_ in ("A1:A2", "B1:B2", "A3:A5", "A6:A7", "B3:B4"):
            book["Data"].merge_cells(cells_)

    rows = [["side", "year", "mass"], [None, None, "kg"], ["East", 2020, 1], [None, None, 2], [None, 2021, 3]]
    table = read(workbook(merge, Data=[*rows, ["West", 2022, 5], [None, None, 8]]))
    assert cells(table) == {
        "side": ["East", "East", "East", "West", "West"],
        "year": [2020, 2020, 2021, 2022, None],
        "mass": [1, 2, 3, 5, 8],
    }
    assert "4–5, 7" in notes(table)["merged_cells"]


@pytest.mark.parametrize("number", [b"31", b"55"])
def test_the_date_formats_of_korean_excel(number):
    def dated(book):
        for row in (2, 3):
            book["Data"].cell(row, 1).number_format = "mm-dd-yy"

    data = workbook(dated, Data=[["when", "y"], [45293, 1], [45294, 2]])
    data = repacked(
        data, "xl/styles.xml", lambda xml: xml.replace(b'numFmtId="14"', b'numFmtId="%s"' % number)
    )
    assert cells(read(data))["when"] == ["2024-01-02", "2024-01-03"]


def test_an_escaped_line_break_is_a_line_break():
    assert list(read(workbook(Data=[["Body_x000D_\nmass", "y_x000A_2"], *ROWS[1:]])).columns) == [
        "Body mass",
        "y 2",
    ]


def test_formulas_without_saved_values_are_named_as_the_cause():
    data = workbook(Data=[["x", "y"], *([row, f"=2*A{row}"] for row in (2, 3, 4))])
    assert "B2" in notes(read(data))["unsaved_formulas"]
    assert refusal(workbook(Data=[["x", "y"], ["=1", "=2"]])).key == "reading.unsaved_formulas"
    covered = workbook(Title=[["Survey"]], Notes=[["a", "b"], ["c", "d"]], Data=[["x", "y"], ["=1", "=2"]])
    assert refusal(covered).key == "reading.unsaved_formulas"
    saved = repacked(
        data, "xl/worksheets/sheet1.xml", lambda xml: re.sub(rb"<v ?/>|<v></v>", b"<v>7</v>", xml)
    )
    assert (cells(read(saved))["y"], read(saved).notes) == ([7, 7, 7], ())


def test_too_many_columns():
    assert refusal(workbook(Data=[list(range(501))] * 2)).key == "tables.too_many_columns"


@pytest.mark.parametrize(
    ("change", "key"),
    [
        (lambda xml: xml + b" " * 20_000_000, "reading.unpacks_too_large"),
        (lambda xml: xml[:-40], "reading.broken_workbook"),
        (lambda xml: xml.replace(b'r="4"', b'r="4000000000"'), "tables.too_many_rows"),
    ],
)
def test_bad_sheets_are_refused(change, key, set_limits):
    set_limits(max_rows=1000)
    assert refusal(repacked(workbook(Data=ROWS), "xl/worksheets/sheet1.xml", change)).key == key


def test_a_workbook_that_was_cut_off_is_refused():
    assert refusal(workbook(Data=ROWS)[:-100]).key == "reading.broken_workbook"


@pytest.mark.parametrize("stop", [RuntimeError("left"), ValueError("left"), InputError("reading.too_slow")])
def test_a_workbook_can_be_stopped_at_any_pause_and_is_not_blamed(stop):
    data, shares = workbook(Data=ROWS), []
    read_table(data, watch=Watch(listener=shares.append))
    assert shares[0] == 0
    for last in range(len(shares)):
        pauses = iter(range(last, -1, -1))

        def listener(_done, pauses=pauses):
            if not next(pauses):
                raise stop

        with pytest.raises(type(stop)) as caught:
            read_table(data, watch=Watch(listener=listener))
        assert caught.value is stop


def test_a_wide_sheet_is_read_with_a_pause_every_few_thousand_cells(monkeypatch):
    data = workbook(Data=[[row * 7919 % 1009 + column for column in range(200)] for row in range(100)])
    unpacked, read_member = [0], zipfile.ZipExtFile.read

    def counted(member, size=-1):
        content = read_member(member, size)
        unpacked[-1] += content.count(b"<c ")
        return content

    monkeypatch.setattr(zipfile.ZipExtFile, "read", counted)
    read_table(data, watch=Watch(listener=lambda _: unpacked.append(0)))
    assert sum(unpacked) >= 19_900  # A few tags are cut in two.
    assert max(unpacked) < 8_000


def test_cells_as_other_programs_write_them():
    """A prefix, no positions, formatted runs, a guide to pronunciation, and rows out of order."""
    xml = """<x:worksheet xmlns:x="http://schemas.openxmlformats.org/spreadsheetml/2006/main"><x:sheetData>
    <x:row><x:c t="inlineStr"><x:is><x:r><x:t>a &amp;</x:t></x:r><x:r><x:t> b</x:t></x:r></x:is></x:c>
      <x:c t="inlineStr"><x:is><x:t>y</x:t><x:rPh><x:t>why</x:t></x:rPh></x:is></x:c>
      <x:c t="str"><x:f>"day"</x:f><x:v>day</x:v></x:c></x:row>
    <x:row r="3"><x:c><x:v>-0</x:v></x:c><x:c><x:v>2E-3</x:v></x:c>
      <x:c t="d"><x:v>2024-01-03T00:00:00</x:v></x:c></x:row>
    <x:row r="2"><x:c><x:v>1.1000000000000001</x:v></x:c><x:c r="C2" t="d"><x:v>2024-01-02</x:v></x:c></x:row>
    </x:sheetData></x:worksheet>"""
    table = read(repacked(workbook(Data=ROWS), "xl/worksheets/sheet1.xml", lambda _: xml.encode()))
    assert table.id == read("a & b,y,day⏎1.1,,2024-01-02⏎0,0.002,2024-01-03").id


def test_dates_from_1904_durations_and_a_sheet_that_is_a_chart():
    def change(book):
        book.epoch = datetime(1904, 1, 1)
        book.create_chartsheet("Chart", 0)

    rows = [
        ["when", "took"],
        [date(2024, 1, 2), timedelta(hours=30)],
        [date(2024, 1, 3), timedelta(seconds=1.5)],
    ]
    table = read(workbook(change, Data=rows))
    assert cells(table) == {"when": ["2024-01-02", "2024-01-03"], "took": [108_000, 1.5]}
    assert table.sheets == ("Data",)
