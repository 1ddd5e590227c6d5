"""Which rows are totals, and which only look like them."""

import pytest

from tests.tables.files import cells, notes, read


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("k,v⏎a,1⏎b,2⏎c,4⏎Total,7", ["a", "b", "c"]),
        ("k,v⏎합계,7⏎a,1⏎b,2⏎c,4", ["a", "b", "c"]),
        ("k,v⏎전국,7⏎a,1⏎b,2⏎c,4", ["a", "b", "c"]),
        ("k,v⏎a,1⏎b,2⏎c,4⏎,7", ["a", "b", "c"]),
        ("k,v⏎a,1⏎b,2⏎c,6⏎Average,3", ["a", "b", "c"]),
        ("k,v⏎a,1⏎b,2⏎c,6⏎Min,1⏎Max,6", ["a", "b", "c"]),
        ("k,v⏎a,1⏎b,2⏎c,4⏎자료: 통계청,", ["a", "b", "c"]),
        ("k,v⏎a,1⏎b,2⏎c,4⏎,⏎Preliminary,", ["a", "b", "c"]),
        ("k,v⏎Ann,1⏎Bob,2⏎Eve,6⏎Max,8", ["Ann", "Bob", "Eve", "Max"]),
        ("k,v⏎Poor,1⏎Good,5⏎Fine,6⏎Average,2", ["Poor", "Good", "Fine", "Average"]),
        ("k,v⏎M,1⏎Total,3⏎M,2⏎Total,5", ["M", "Total", "M", "Total"]),
        ("k,v⏎a,1⏎b,2⏎c,4⏎d,", ["a", "b", "c", "d"]),
        ("k,v⏎a,1⏎b,2⏎c,4⏎d,7", ["a", "b", "c", "d"]),
    ],
)
def test_tells_totals_and_footnotes_from_labelled_data(text, labels):
    assert cells(read(text))["k"] == labels


@pytest.mark.parametrize(
    ("labels", "first", "second", "last"),
    [
        ("East East West West", "East Total", "West Total", "Grand Total"),
        ("East East West West", "East Average", "West Average", ""),
        ("2020 2020 2021 2021", "2020 Total", "2021 Total", "Grand Total"),
        ("동부 동부 서부 서부", "동부 요약", "서부 요약", "총합계"),
        ("a b c d", "Total East", "Total West", "Total"),
        ("East East West West", "East Max", "West Max", "Grand Max"),
        ("Est Est Ouest Ouest", "Total Est", "Total Ouest", "Total général"),
        ("a b c d", "Subtotal", "Subtotal", ""),
    ],
)
def test_subtotals_are_skipped_wherever_they_lie(labels, first, second, last):
    a, b, c, d = labels.split()
    text = f"k,x,y⏎{a},1,10⏎{b},2,25⏎{first},3,35⏎{c},3,31⏎{d},5,44⏎{second},8,75⏎"
    table = read(text + f"{last},11,110" * bool(last))
    assert cells(table)["y"] == [10, 25, 31, 44]
    assert "line 4, 7" in notes(table)["totals"]


@pytest.mark.parametrize(
    ("rows", "kept"),
    [
        ("a,1,2|b,2,5|c,4,1|Total,7,8|d,3,3|e,5,1", [2, 5, 1, 3, 1]),
        ("a,1,2|b,2,5|Total,3,7|c,3,3|d,5,1|Total,8,4|e,1,9|Total,1,9|Total,12,20", [2, 5, 3, 1, 9]),
        ("Total,2020,30|M,2020,10|F,2020,20|Total,2021,33|M,2021,12|F,2021,21", [10, 20, 12, 21]),
        ('a,1,"$1,200"|b,2,$900|Total,,"$2,100"|a,3,$5|b,4,$6|Total,,$11', [1200, 900, 5, 6]),
        ("East,1,2|East,2,5|East Total,3,7", [2, 5]),
        ("East,1,2|,2,5|East Total,3,7|West,1,1", [2, 5, 1]),
        ("a,1,2|b,2,5|,3,7|c,3,3|d,5,1|,8,4|Total,11,11", [2, 5, 3, 1]),
        ("Shell,1,2|BP,2,5|Total,4,1|Eni,3,3|Exxon,9,9", [2, 5, 1, 3, 9]),
        ("Albumin,4,40|Globulin,3,30|Total Protein,7,70|Protein,1,5", [40, 30, 70, 5]),
        ("a,1,2|b,2,5|,3,1|c,3,3|d,5,1|,8,2|e,1,1", [2, 5, 1, 3, 1, 2, 1]),
    ],
)
def test_the_numbers_tell_a_total_from_a_label(rows, kept):
    table = read("k,x,y⏎" + rows.replace("|", "⏎"))
    assert cells(table)["y"] == kept
    assert ("totals" in notes(table)) == (len(kept) <= rows.count("|"))


def test_a_total_that_belongs_to_no_group_is_a_subtotal():
    table = read("side,city,y⏎E,a,10⏎E,b,25⏎,Total,35⏎W,c,31⏎W,d,44⏎,Total,75")
    assert cells(table)["y"] == [10, 25, 31, 44]


@pytest.mark.parametrize(
    "labels",
    [
        "Colgate|Colgate Total|Crest|Aim",
        "Colgate|Colgate Total|Crest|Listerine|Listerine Total|Aim|Oral",
        "Total fat|Total sugar|Salt|Fibre|Iron",
        "A Total|B Total|C Total",
        "Rain|Rain Average|Snow|Snow Average|Wind|Fog",
        "|".join(["Protein|Total Protein|Bilirubin|Total Bilirubin|Albumin|Glucose"] * 3),
        "|".join(["WBC|WBC count|RBC|RBC count"] * 3),
    ],
)
def test_a_name_may_have_the_word_total(labels):
    text = "k,y⏎" + "⏎".join(f"{label},{7 * row % 5}" for row, label in enumerate(labels.split("|")))
    assert cells(read(text))["k"] == labels.split("|")


def test_a_last_total_makes_no_subtotals_of_nutrients():
    table = read("k,y⏎Total fat,5⏎Sugar,7⏎Fibre,9⏎Total protein,3⏎Salt,8⏎Total,32")
    assert cells(table)["y"] == [5, 7, 9, 3, 8]


def test_a_last_total_makes_no_subtotals_of_ratings():
    table = read("k,y⏎Above Average,1⏎Good,4⏎Below Average,2⏎Poor,9⏎Fair,3⏎Total,19")
    assert cells(table)["y"] == [1, 4, 2, 9, 3]
