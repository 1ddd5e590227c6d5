"""Tables written in random dialects come back cell for cell, whichever way their blocks are split."""

import csv
import io
import random
from datetime import date, timedelta

import pytest

from descentlab.messages.errors import InputError
from descentlab.tables.reading import body
from tests.tables.files import cells, notes, read, refusal

LABELS = {
    "utf-8": ["red", "São Paulo", "서울", "a, b", "c; d", 'the "x"', "two\nlines", "5 o'clock"],
    "utf-16": ["red", "São Paulo", "서울", "a, b"],
    "cp1252": ["red", "São Paulo", "Zürich", "c; d"],
    "cp949": ["red", "서울특별시", "부산 해운대", "a, b"],
}
DATES = ["%Y-%m-%d", "%d.%m.%Y", "%m/%d/%Y", "%d/%m/%Y", "%d %b %Y", "%Y/%m/%d"]


def random_column(rng, kind, rows, encoding, mark):
    """The values that should come back, and their spellings."""
    if kind == "label":
        labels = rng.sample(LABELS[encoding], 3)
        values = [rng.choice(labels) for _ in range(rows)]
        return values, list(values)
    if kind == "date":
        days = [date(2020, 1, 25) + timedelta(rng.randrange(900) * bool(row)) for row in range(rows)]
        form = rng.choice(DATES)
        return [day.isoformat() for day in days], [day.strftime(form) for day in days]
    digits = 0 if kind == "whole" else rng.choice([1, 2, 4])
    values = [round(rng.gauss(0, 10 ** rng.choice([1, 4])), digits) + 0.0 for _ in range(rows)]
    thousands = rng.choice(["", "", ".,".replace(mark, ""), "'"]) if digits else ""
    pattern = rng.choice(["{}"] * 5 + ["${}", "{} kg"]) if kind == "decorated" else "{}"
    marks = str.maketrans({",": thousands, ".": mark})
    return values, [pattern.format(f"{value:,.{digits}f}".translate(marks)) for value in values]


def random_file(seed):
    rng = random.Random(seed)
    separator, mark, encoding = rng.choice(",;\t| "), rng.choice(".,"), rng.choice(list(LABELS))
    rows = rng.choice([4, 12, 60])
    kinds = ["real", *rng.choices(["real", "whole", "decorated", "label", "date"], k=rng.randint(1, 4))]
    rng.shuffle(kinds)
    columns = [random_column(rng, kind, rows, encoding, mark) for kind in kinds]
    marker = rng.choice(["NA", "?", "#N/A", "NaN"] + [""] * (separator != " "))
    for row in rng.sample(range(1, rows), rng.choice([0, rows // 4])):
        values, written = rng.choice(columns)
        values[row], written[row] = None, marker

    headed = rng.random() < 0.7
    names = [f"{kind}_{index}" if headed else f"c{index + 1}" for index, kind in enumerate(kinds)]
    quoting = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    trailing = [""] * (separator != " " and rng.random() < 0.2)

    def line(row):
        text = io.StringIO()
        csv.writer(text, delimiter=separator, quoting=quoting).writerow([*row, *trailing])
        return text.getvalue()[:-2]

    lines = [line(row) for row in zip(*(written for _, written in columns), strict=True)]
    for extra in rng.sample(["", "# checked, twice", "", "   "], rng.choice([0, 0, 2])):
        lines.insert(rng.randrange(1, rows), extra)
    above = rng.choice(
        [[], [], ["Field survey of the northern region, as revised", ""], ["# a comment"] * headed]
    )
    below = rng.choice([[], [], ["", ""], ["", "Source: our own count"], [separator * (len(kinds) - 1)] * 3])
    text = "\n".join([*above, *[line(names)] * headed, *lines, *below]) + rng.choice(["", "\n"])
    data = text.replace("\n", rng.choice(["\n", "\r\n", "\r"])).encode(encoding)
    return data, {name: values for name, (values, _) in zip(names, columns, strict=True)}


@pytest.mark.parametrize("seed", range(120))
@pytest.mark.slow
def test_random_dialects(seed):
    data, expected = random_file(seed)
    assert cells(read(data)) == expected


def mutated(seed):
    rng = random.Random(seed)
    data = bytearray(random_file(seed)[0])
    for _ in range(rng.choice([1, 2, 8])):
        at = rng.randrange(len(data) + 1)
        piece = rng.choice(
            [b"", b'"', b"\n", b",", b";", b"\t", b" ", b"#", b".", b"e", b"\0", rng.randbytes(2)]
        )
        data[at : at + rng.choice([0, 0, 1, 9, 400])] = piece
    return bytes(data)


ODD_LINES = ["Source: us", "Total", "* rough", "# 7", "-----", "NA", "oops", '5" disk', '"open', " ", "1e3"]


def with_odd_lines(seed):
    """A plain table in which some rows are replaced by what could be a footnote, a total or a slip."""
    rng = random.Random(seed)
    separator, kinds = rng.choice(",;\t "), rng.choice(["nn", "tn", "nt", "ntn", "tnn", "dn", "dt"])
    spell = {
        "n": lambda: rng.choice(["1.5", "20", "-3.25", "7", "NA"]),
        "t": lambda: rng.choice(["a", "b", '"c d"', '"e\nf"']),
        "d": lambda: f"2024-01-{rng.randint(10, 28)}",
    }
    rows = [list("xyz"[: len(kinds)]), *([spell[kind]() for kind in kinds] for _ in range(40))]
    for row in rng.sample(rows[5:], 3):
        row[rng.choice([0, 0, -1])] = rng.choice(ODD_LINES)
        row[:] = rng.choice([row, row, [row[0], *[""] * (len(row) - 1)], rows[0], ["\n" + row[0], *row[1:]]])
    return "\n".join(map(separator.join, rows)).encode()


def outcome(data):
    try:
        table = read(data)
    except InputError as error:
        assert str(error).endswith(".")
        return error.key, error.arguments.get("line")
    return cells(table), table.notes


@pytest.mark.parametrize("make", [mutated, with_odd_lines])
@pytest.mark.parametrize("seed", range(50))
@pytest.mark.slow
def test_a_rows_fate_does_not_depend_on_its_block(make, seed, monkeypatch):
    data = make(seed)
    whole = outcome(data)
    monkeypatch.setattr(body, "BLOCK_SIZE", random.Random(seed).choice([16, 100, 400]))
    assert outcome(data) == whole
    monkeypatch.setattr(body, "regular_block", lambda *_: None)
    assert outcome(data) == whole


@pytest.mark.parametrize("line", ["Source: us,,", "Total,2,3", "⏎slope,2,3", "x,y,z", ",oops,", "?,2,3"])
def test_a_rows_fate_does_not_depend_on_how_far_down_it_is(line):
    def fate(above):
        table = read("x,y,z⏎" + "7,8,9⏎" * above + line + "⏎7,8,9" * 3)
        return table.rows - above, set(notes(table))

    assert fate(20) == fate(500) == fate(30_000)


def far_down(line, separator=",", first="7"):
    """A file with `line` as its line 30,002, far beyond what the layout is judged on."""
    row = separator.join([first, "8", "9"]) + "⏎"
    return separator.join("xyz") + "⏎" + row * 30_000 + line + "⏎" + row * 3


def test_a_late_decimal_is_not_rounded():
    assert read(far_down("1.6,2,3")).columns["x"].values[30_000] == 1.6
    assert read(far_down("1,6;2;3", ";")).columns["x"].values[30_000] == 1.6


def test_late_thousands_are_not_decimals():
    assert read(far_down("1.600;2;3", ";", first="0,5")).columns["x"].values[30_000] == 1600
    assert refusal(far_down("1.600;2;3", ";")).arguments["line"] == 30_002


@pytest.mark.parametrize("line", ["1,2", "1,2,3,4", "1,,", '"1,2",3'])
def test_a_late_ragged_row_is_found(line):
    if line == "1,,":
        assert read(far_down(line)).columns["z"].missing == 1
    else:
        assert refusal(far_down(line)).arguments["line"] == 30_002


@pytest.mark.parametrize(
    ("line", "first", "note", "rows"),
    [
        ("1,oops,3", "7", "stray_in_number", 30_004),
        ("# a,2,3", "a", "comments", 30_003),
        ("x,y,z", "a", "repeated_header", 30_003),
        ("Total,2,3", "7", "totals", 30_003),
    ],
)
def test_late_oddities_are_noted_by_line(line, first, note, rows):
    table = read(far_down(line, first=first))
    assert "30002" in notes(table)[note]
    assert (table.rows, table.columns["y"].kind) == (rows, "number")


@pytest.mark.parametrize("size", [16, 24, 32, 1_000])
def test_an_inch_mark_does_not_cut_a_later_cell_in_two(size, monkeypatch):
    monkeypatch.setattr(body, "BLOCK_SIZE", size)
    table = read("t,n⏎" + '5" disk,1⏎"⏎a⏎b",2⏎' * 10)
    assert cells(table) == {"t": ['5" disk', "a\nb"] * 10, "n": [1, 2] * 10}


def test_quoted_decimal_commas_do_not_hide_a_short_row():
    assert refusal('x,y,z⏎"1,5",2,3⏎"2,5",4,5⏎6,7,8⏎9').arguments["line"] == 5


@pytest.mark.parametrize("by_rows", [False, True])
def test_a_row_of_missing_values_stays_and_an_empty_one_goes(by_rows, monkeypatch):
    if by_rows:
        monkeypatch.setattr(body, "regular_block", lambda *_: None)
    table = read('x,y⏎1,2⏎NA,NA⏎,⏎3,4⏎"",""⏎⏎,NA⏎5,⏎7,8')
    assert cells(table) == {"x": [1, None, 3, None, 5, 7], "y": [2, None, 4, None, None, 8]}


def test_a_files_own_word_for_missing_stays_a_row():
    table = read("x,y⏎" + "".join(f"{row}.5,2⏎{row}.25,3⏎no data,4⏎" for row in range(20)))
    assert (table.rows, table.columns["x"].missing) == (60, 20)


def test_a_column_that_turns_into_labels_keeps_its_spelling():
    table = read("code,y⏎" + "007,1⏎" * 5_000 + "A7,2⏎B7,3⏎C7,4⏎" * 2_000)
    assert table.columns["code"].levels == ("007", "A7", "B7", "C7")
