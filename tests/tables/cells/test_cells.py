"""Numbers, dates, categories and missing values."""

import pytest

from descentlab.tables.inline import table_from_columns
from tests.tables.files import cells, notes, read


def one_column(texts, separator="\t", **overrides):
    lines = [f'"{text}"{separator}{row}' for row, text in enumerate(texts.split("|"))]
    return read("⏎".join([f"v{separator}n", *lines]), **overrides)


@pytest.mark.parametrize(
    ("texts", "values"),
    [
        ("1|-2.5|+3|.5|5.|1e3|1.5E-2|1.0D+02", [1, -2.5, 3, 0.5, 5, 1000, 0.015, 100]),
        ("1,5|-2,25|,5|1,5e3", [1.5, -2.25, 0.5, 1500]),
        ("1,234.5|1,234|12", [1234.5, 1234, 12]),
        ("1,234,567|1,234", [1234567, 1234]),
        ("1.234,5|1.234|12", [1234.5, 1234, 12]),
        ("1.234.567|1.234", [1234567, 1234]),
        ("0,123|1,234", [0.123, 1.234]),
        ("1.234|2.345", [1.234, 2.345]),
        ("987|1,234", [987, 1234]),
        ("1 234,5|2\u00a0345|3\u202f456\u202f789", [1234.5, 2345, 3456789]),
        ("1'234.5|2’345", [1234.5, 2345]),
        ("12,34,567|1,23,456.5", [1234567, 123456.5]),
        ("−1.5|(2.5)|3-|- 4|1e−2", [-1.5, -2.5, -3, -4, 0.01]),
        ("$1,200|-$5|($7.50)|$(8)|$-9|10", [1200, -5, -7.5, -8, -9, 10]),
        ("1.200,50 €|-3,00 €", [1200.5, -3]),
        ("₩1,200|₩3,400", [1200, 3400]),
        ("1,200원|3,400원", [1200, 3400]),
        ("7%|12.5 %|-100%", [0.07, 0.125, -1]),
        ("5 kg|6.5 kg|7kg", [5, 6.5, 7]),
        ("50 m2|65 m2", [50, 65]),
        ("１２．５|３", [12.5, 3]),
        ("1|?|NA|#DIV/0!||n/a|-|NaN|inf|1e999|null|None|2", [1, *[None] * 11, 2]),
        ("$1.50|$ -|$3", [1.5, 0, 3]),
        ("0.1234567890123456789|9007199254740993|5e-324", [0.1234567890123456789, 2.0**53, 5e-324]),
    ],
)
def test_numbers(texts, values):
    column = one_column(texts).columns["v"]
    assert (column.kind, column.cells(99), column.missing) == ("number", values, values.count(None))


@pytest.mark.parametrize("stray", ["oops", "about 4", "<0.5", "4 kg", "4%", "1.2.3", "10²", "3-4"])
def test_one_stray_cell_is_missing_and_is_pointed_out(stray):
    table = one_column(f"1|2|{stray}|5")
    assert cells(table)["v"] == [1, 2, None, 5]
    assert f"“{stray}” on line 4" in notes(table)["stray_in_number"]


def test_an_unknown_word_for_missing_may_be_frequent():
    table = one_column("|".join(f"{i}.5|not asked" for i in range(20)))
    assert (table.columns["v"].kind, table.columns["v"].missing) == ("number", 20)


@pytest.mark.parametrize(
    "texts", ["0|1|2|3+|" * 9 + "0", "5 kg|300 g|2 kg|40 g", "$5|€6|$7|€8", "1st|2nd|3rd|1st"]
)
def test_cells_on_different_scales_are_not_numbers(texts):
    assert one_column(texts).columns["v"].kind == "category"


@pytest.mark.parametrize(
    ("texts", "separator"), [("1,234|2,345", "\t"), ("1.234|2.345", ";"), ("987|1.234", "\t")]
)
def test_a_truly_ambiguous_number_asks_for_the_decimal_mark(texts, separator):
    with pytest.raises(ValueError, match=r"1[.,]234.*line [23].*Set the decimal mark") as caught:
        one_column(texts, separator)
    assert caught.value.loc == ("decimal",)
    mark = texts.split("234")[0][-1]
    assert 1.234 in cells(one_column(texts, separator, decimal=mark))["v"]
    assert 1234 in cells(one_column(texts, separator, decimal=".,".replace(mark, "")))["v"]


@pytest.mark.parametrize(
    ("text", "first", "note"),
    [
        ("a;b⏎1.234;0,5⏎2.345;1,5", 1234, "assumed_thousands"),
        ("a\tb⏎1,234\t0.5⏎2,345\t1.5", 1234, "assumed_thousands"),
        ('a,b⏎"1,234",5⏎"2,345",6', 1234, "assumed_thousands"),
        ("a;b⏎1,234;5⏎2,345;6", 1.234, "assumed_decimal"),
        ("a\tb⏎1,234\t0,5⏎2,345\t1,5", 1.234, "decimal_comma"),
    ],
)
def test_other_columns_or_the_separator_settle_a_lone_mark(text, first, note):
    table = read(text)
    assert cells(table)["a"][0] == first
    assert note in notes(table)


@pytest.mark.parametrize(
    "texts",
    [
        "2024-01-31|2024-02-01",
        "2024/1/31|2024/02/01",
        "2024. 1. 31.|2024.02.01",
        "2024년 1월 31일|2024년 2월 1일",
        "31/01/2024|01/02/2024",
        "1/31/2024|2/1/2024",
        "31.01.24|01.02.24",
        "1/31/24|2/1/24",
        "24/01/31|24/02/01",
        "31 Jan 2024|1 February 2024",
        "31-JAN-24|01-FEB-24",
        "31JAN2024|01FEB2024",
        "January 31st, 2024|Feb 1, 2024",
        "Wed, 31 Jan 2024|Thursday, February 1, 2024",
        "2024-01-31 00:00:00|2024-02-01T09:00:00+09:00",
        "1/31/2024 12:00 AM|2024-02-01T00:00:00.000Z",
        "2024-01-31|Feb 2024",
        "2024-01-31|2024-02",
    ],
)
def test_dates(texts):
    column = one_column(texts).columns["v"]
    assert (column.kind, column.values.tolist()) == ("date", [19753, 19754])
    assert column.cells(2) == ["2024-01-31", "2024-02-01"]


def test_times_are_fractions_of_a_day():
    column = one_column("1970-01-02 06:00|1970. 1. 2. 오후 6:00:00|1969-12-31 12:00:00.5").columns["v"]
    assert column.values.tolist() == pytest.approx([1.25, 1.75, -0.5 + 0.5 / 86400], rel=1e-15)


def test_eight_digits_are_a_date_only_where_that_is_no_chance():
    assert cells(read("date,y⏎20240131,1⏎20240201,2"))["date"] == ["2024-01-31", "2024-02-01"]
    assert cells(read("price,y⏎20240131,1⏎20240201,2"))["price"] == [20240131, 20240201]


def test_other_numbers_that_are_dates():
    table = read("시점,date,year,mass⏎2023.10,45322,2023,45322⏎2024.01,45323.25,2024,45323")
    assert cells(table) == {
        "시점": ["2023-10-01", "2024-01-01"],
        "date": ["2024-01-31", "2024-02-01T06:00"],
        "year": [2023, 2024],
        "mass": [45322, 45323],
    }


def test_clock_times_are_seconds():
    assert cells(one_column("0:00:01.5|10:01:00|"))["v"] == [1.5, 36060, None]


def test_ambiguous_dates_stay_text_until_the_order_is_given():
    table = one_column("01/02/2024|03/04/2024")
    assert table.columns["v"].kind == "text"
    assert "date order" in notes(table)["ambiguous_date"]
    assert cells(one_column("01/02/2024|03/04/2024", date_order="dmy"))["v"] == ["2024-02-01", "2024-04-03"]
    assert cells(one_column("01/02/2024|03/04/2024", date_order="mdy"))["v"] == ["2024-01-02", "2024-03-04"]


def test_other_dates_or_even_steps_settle_the_order():
    assert cells(read("a,b⏎01/02/2024,13/02/2024⏎03/04/2024,14/04/2024"))["a"][0] == "2024-02-01"
    firsts = "|".join(f"{month}/1/{year}" for year in (2020, 2021) for month in range(1, 13))
    assert cells(one_column(firsts))["v"][1] == "2020-02-01"


def test_an_impossible_date_is_missing():
    table = one_column("2024-01-31|2024-02-30|2024-03-01")
    assert cells(table)["v"] == ["2024-01-31", None, "2024-03-01"]
    assert "2024-02-30" in notes(table)["stray_in_date"]


@pytest.mark.parametrize(
    ("texts", "levels", "missing"),
    [
        ("yes|no|Yes|NA", ("no", "yes"), 1),
        ("TRUE|FALSE|TRUE", ("FALSE", "TRUE"), 0),
        ("None|Some| Some |?|", ("None", "Some"), 2),
        ("Harbour|HARBOUR|Hill|Harbour", ("Harbour", "Hill"), 0),
        ("NEW YORK|new  york|NEW YORK|Bern", ("Bern", "NEW YORK"), 0),
        ("Hill|Hill.|Ｈｉｌｌ|Hill|Bay", ("Bay", "Hill"), 0),
        ("M|F|M|m|F", ("F", "M"), 0),
        ("AA|Aa|aa|AA|AA", ("AA", "Aa", "aa"), 0),
        ("mPa|MPa|mPa|MPa", ("MPa", "mPa"), 0),
        ("AaBb|AABB|aabb|AaBb|AABB", ("AABB", "AaBb", "aabb"), 0),
        ("EU|NA|APAC|", ("APAC", "EU", "NA"), 1),
        ("DE|NA|FR|ZA", ("DE", "FR", "NA", "ZA"), 0),
        ("HIGH|NA|LOW", ("HIGH", "LOW"), 1),
        ("Na|K|Na", ("K", "Na"), 0),
        ("+|-|+", ("+", "-"), 0),
        ("g10|g2|G3|-", ("g2", "G3", "g10"), 1),
        ("Zu\u0308rich|Zürich|Bern", ("Bern", "Zürich"), 0),
    ],
)
def test_categories(texts, levels, missing):
    column = one_column(texts).columns["v"]
    assert (column.kind, column.levels, column.missing) == ("category", levels, missing)


def test_what_was_decided_about_labels_is_noted():
    assert "“HARBOUR” as “Harbour”" in notes(one_column("Harbour|HARBOUR|Harbour|Hill"))["same_label"]
    assert "different" in notes(one_column("AA|Aa|aa|AA"))["similar_labels"]
    assert "“v”" in notes(one_column("EU|NA|APAC"))["na_label"]


def test_na_is_missing_among_codes_where_it_is_among_numbers():
    assert cells(read("state,y⏎CA,1⏎NY,NA⏎NA,3⏎TX,4"))["state"] == ["CA", "NY", None, "TX"]


def test_a_programs_labels_stay_as_they_are_with_a_note():
    table = table_from_columns({"v": ["Harbour", "HARBOUR", "Harbour"]})
    assert table.columns["v"].levels == ("HARBOUR", "Harbour")
    assert "similar_labels" in notes(table)


def test_free_text_is_kept_whole():
    texts = [f"remark № {index} — 비고" for index in range(30)]
    column = one_column("|".join([*texts, "", "last"])).columns["v"]
    assert (column.kind, column.missing, column.cells(99)) == ("text", 1, [*texts, None, "last"])


def test_seconds_may_have_any_number_of_decimals():
    fractions = {"": "", ".5": ".500", ".250": ".250", ".125000": ".125", ".750000000": ".750"}
    table = one_column("|".join(f"2024-01-02 03:04:05{written}" for written in fractions))
    assert cells(table)["v"] == [f"2024-01-02T03:04:05{shown}" for shown in fractions.values()]


def test_long_columns_of_money_and_text_keep_every_cell():
    rows = range(70_000)
    table = read("cost,name⏎" + "".join(f'"${row:,}.25",item {row}⏎' for row in rows))
    assert cells(table) == {"cost": [row + 0.25 for row in rows], "name": [f"item {row}" for row in rows]}


def test_excel_writes_no_money_as_a_dash_and_a_month_without_its_century():
    table = read('month,cost⏎Nov-19," $1,250.50 "⏎Dec-19, $-   ⏎Jan-20, $(20.00)')
    assert cells(table) == {"month": ["2019-11-01", "2019-12-01", "2020-01-01"], "cost": [1250.5, 0, -20]}


def test_long_columns_give_their_notes_in_order_and_their_evidence_to_each_other():
    rows = "1.250 kg;03/01/2024;5%;1,5 m;25/01/2024⏎2.500 kg;04/01/2024;6%;2,5 m;26/01/2024⏎"
    short, long = (read("a;b;c;d;e⏎" + rows * times) for times in (10, 15_000))
    assert [column.cells(1)[0] for column in long.columns.values()] == [
        1250,
        "2024-01-03",
        0.05,
        1.5,
        "2024-01-25",
    ]
    assert long.notes == short.notes
