"""Answers as forms and spreadsheets give them, worked by hand from the printed sheets."""

import json
import random
from collections import Counter
from datetime import datetime
from pathlib import Path

import openpyxl
import pytest

from descentlab.cli import main
from tests.homework.classroom import CLASS, answers, as_csv, as_workbook, make, questions, read_csv
from tests.operations.steps.by_hand import solved, written

HEADER = ["Student ID", "Problem 1", "Problem 2", "Problem 3"]
WRONG = ["(91, 92)", "(91, 92)", "91"]
TIME = datetime(2026, 10, 5, 9, 30)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    made = tmp_path_factory.mktemp("class") / "week"
    assert make(made) == 0
    return made


@pytest.fixture
def mark(folder, tmp_path):
    """Gives the exit code, and each student's total."""

    def marked(table, *options, homework=folder):
        (tmp_path / "answers").write_bytes(table if isinstance(table, bytes) else as_csv(table))
        code = main(
            ["homework", "mark", str(homework), str(tmp_path / "answers"), "--out", str(tmp_path), *options]
        )
        return code, None if code == 2 else [row["total"] for row in read_csv(tmp_path / "marks.csv")]

    return marked


def beside(cells, *patterns):
    return [pattern.format(cell) for cell in cells for pattern in patterns]


def google_quiz(a, b):
    titles = beside(HEADER[1:], "{} (2 points)", "{} [Score]", "{} [Feedback]")
    rows = [
        ["2026/10/05 9:30:00 AM GMT+9", "0.00 / 3", id, *beside(own, "{}", "-- / 1", "")]
        for id, own in (a, b)
    ]
    return as_csv([["Timestamp", "Total score", "What is your student number?", *titles], *rows])


def microsoft_quiz(a, b):
    """Its own ID counts the responses, here as 12 and 7: the other student's id."""
    titles = beside(["Your number", "Q1", "Q2", "Q3"], "{}", "Points - {}", "Feedback - {}")
    rows = [
        [int(other), TIME, TIME, "anonymous", None, *beside([id, *own], "{}", "", "")]
        for (id, own), (other, _) in ((a, b), (b, a))
    ]
    return as_workbook([["ID", "Start time", "Completion time", "Email", "Name", *titles], *rows])


def moodle(a, b):
    titles = beside("123", "Question {}", "Response {}", "Right answer {}")
    rows = [
        [
            "Surname",
            row[2],
            "Finished",
            "5 October 2026  9:30 AM",
            "0.00",
            *beside(own, "See your sheet", "{}", "*"),
        ]
        for row, (_, own) in zip(CLASS[1:], (a, b), strict=False)
    ]
    return as_csv(
        [["Last name", "Email address", "State", "Completed", "Grade/3.00", *titles], *rows], ",", "utf-8-sig"
    )


def german_spreadsheet(a, b):
    rows = [[int(id), *(each.replace(",", ";").replace(".", ",") for each in own)] for id, own in (a, b)]
    return as_csv(
        [["Übung 3"], [], ["Kennung", "Aufgabe 1", "Aufgabe 2", "Aufgabe 3"], rows[0], [""] * 4, rows[1]],
        ";",
        "cp1252",
    )


def korean_form(a, b):
    rows = [["2026. 10. 5 오전 9:30:00", id, *own] for id, own in (a, b)]
    return as_csv(
        [["타임스탬프", "학번", "1번 문제의 답", "2번 문제의 답", "3번 문제의 답"], *rows], ",", "cp949"
    )


def a_column_for_each_entry(a, b):
    entries = [[float(each) for cell in own for each in cell.strip("()").split(",")] for _, own in (a, b)]
    rows = [[int(id), p, q, y, x, last] for (id, _), (p, q, x, y, last) in zip((a, b), entries, strict=True)]
    return as_workbook([["Cover"]], [["id", "1a", "1b", "2 (y)", "2 (x)", "3"], *rows])


def names_alone(a, b):
    return as_csv([["Who", "1", "2", "3"], ["minji kim", *a[1]], ["ZOË MÜLLER", *b[1]]], "\t", "utf-16")


@pytest.mark.parametrize(
    "table",
    [
        google_quiz,
        microsoft_quiz,
        moodle,
        german_spreadsheet,
        korean_form,
        a_column_for_each_entry,
        names_alone,
    ],
)
def test_each_source_gives_the_same_marks(folder, mark, table):
    one_wrong = [*answers(folder, "0012")[:2], "91"]
    assert mark(table(("007", answers(folder, "007")), ("0012", one_wrong))) == (0, ["3", "2", ""])


def test_fractions_names_and_blanks(folder, mark, tmp_path):
    (p, q), (x, y), (last,) = map(solved, questions(folder, "007"))
    rows = [
        HEADER,
        ["007", f"part 1: {p}; part 2: {q}", f"y = {y}, x = {x}", str(last)],
        ["12", "-", "", answers(folder, "0012")[2]],
    ]
    assert mark([*rows, ["345", "", "", ""], ["Overall average", "", "", ""]]) == (0, ["3", "1", ""])
    assert [row["status"] for row in read_csv(tmp_path / "marks.csv")] == ["marked", "marked", "missing"]
    assert [row["verdict"] for row in read_csv(tmp_path / "slips.csv")] == ["blank", "blank"]


@pytest.mark.parametrize(
    "times",
    [
        ("2026/10/05 1:05:00 PM GMT+9", "2026/10/05 9:30:00 AM GMT+9"),
        ("2026/10/05 1:05:00 오후 GMT+9", "2026/10/05 9:30:00 오전 GMT+9"),
        ("10/13/2026 13:05:00", "9/30/2026 9:30:00"),
        ("2026. 10. 5 오후 1:05:00", "2026. 10. 5 오전 9:30:00"),
        ("5 October 2026  1:05 PM", "5 October 2026  9:30 AM"),
        ("5/10/2026 13:05:00", "5/10/2026 9:30:00"),
    ],
)
def test_of_repeated_answers_the_latest_counts_however_the_rows_are_sorted(folder, mark, times):
    right = answers(folder, "007")
    rows = [["When", *HEADER], [times[0], "7", "", *right[1:]], [times[1], "007", right[0], *WRONG[1:]]]
    assert mark(rows) == (0, ["3", "", ""])
    assert mark(rows, "--keep", "first") == (0, ["1", "", ""])


@pytest.mark.parametrize(
    ("last", "reason"),
    [
        ("no idea", "isn't a number"),
        ("no, no idea", "and no words."),
        ("1, 2, 3", "1 in all, not 3"),
        ("(1)", "a spreadsheet's minus sign"),  # The answer is −1.
        ("#NAME?", "isn't a number"),
        ("2026-03-04", "into a date"),
        ("3/4/2026", "into a date"),
        ("1" * 5000, "4000"),
    ],
    ids=lambda text: text[:12],
)
def test_an_unreadable_answer_is_reported_and_gets_no_zero(folder, mark, tmp_path, capsys, last, reason):
    rows = [HEADER, ["007", *answers(folder, "007")[:2], last], ["0012", *answers(folder, "0012")]]
    assert mark(rows) == (3, ["", "3", ""])
    row = read_csv(tmp_path / "marks.csv")[0]
    assert [row[name] for name in ("status", "problem_2", "problem_3")] == ["unreadable", "1", ""]
    told = capsys.readouterr().err
    assert "Line 2, “007 Kim, Minji”, problem 3" in told and reason in told


def test_rows_that_cant_be_trusted_are_reported(folder, mark, capsys):
    good = as_csv([HEADER, ["0345", *answers(folder, "0345")]])
    unquoted = ",".join(["007", *answers(folder, "007")])
    assert mark(good + f"{unquoted}\n0012,1\n999,1,2,3\n,1,2,3\n".encode()) == (3, ["", "", "3"])
    told = capsys.readouterr().err
    assert all(each in told for each in ("has 6 cells", "has 2 cells", "Line 5 wasn't", "Line 6 wasn't"))


def test_a_formula_without_a_value_is_no_silent_blank(folder, mark, capsys):
    assert mark(as_workbook([HEADER, [7, *answers(folder, "007")[:2], "=1/4"]]))[0] == 3
    assert "D2" in capsys.readouterr().err


def test_a_mistyped_id_takes_nobody_elses_mark(folder, mark, capsys):
    rows = [
        ["Email", *HEADER],
        ["minji@example.org", "007", *answers(folder, "007")],
        ["zoe@example.org", "007", *answers(folder, "0012")],
        ["seojun@example.org", "3455", *answers(folder, "0345")],
    ]
    assert mark(rows) == (3, ["3", "", "3"])
    told = capsys.readouterr()
    assert mark(rows, "--id", "Email") == (0, ["3", "3", "3"])
    assert "Line 3 wasn't marked: it points to both" in told.err and "taken for “0345 김서준”" in told.out


@pytest.mark.parametrize(
    "header",
    [
        ["id", "Gradient", "Two steps", "Newton", ""],
        ["1. Your id", "2. Gradient", "3. Two steps", "4. Newton", ""],
    ],
)
def test_columns_are_never_guessed(folder, mark, capsys, header):
    rows = [header, ["007", *answers(folder, "007"), ""]]
    assert mark(rows) == (2, None)
    assert "--columns" in capsys.readouterr().err
    assert mark(rows, "--columns", header[1], "C", "D") == (0, ["3", "", ""])
    assert mark(rows[1:] * 2, "--columns", *"BCD", "--id", "A") == (0, ["3", "", ""])


def test_an_imprecise_answer_gets_what_the_lecturer_chooses(folder, mark, tmp_path):
    rough = [round(each, 1) for each in solved(questions(folder, "007")[1])]
    rows = [HEADER, ["007", "", written(rough), ""]]
    assert (mark(rows)[1][0], mark(rows, "--imprecise", "0.5")[1][0]) == ("0", "0.5")
    assert read_csv(tmp_path / "slips.csv")[1]["verdict"] == "imprecise"


def test_names_and_answers_stay_text(mark, tmp_path):
    make(tmp_path / "a", people=[CLASS[0], ["007", "=SUM(1,2)", "@x"], ["+2", "<img src=x>\x07", ""]])
    assert mark([HEADER, ["007", "=cmd|x", "<script>", "-9+90"]], homework=tmp_path / "a")[0] == 3
    cells = [
        each
        for name in ("marks", "slips")
        for row in read_csv(tmp_path / f"{name}.csv")
        for each in row.values()
    ]
    assert "'=SUM(1,2)" in cells and not any(each.startswith(("=", "+", "-", "@")) for each in cells)
    book = openpyxl.load_workbook(tmp_path / "marks.xlsx")
    assert [cell.value for cell in book["marks"][2][:2]] == ["007", "=SUM(1,2)"]
    assert all(cell.data_type != "f" for sheet in book for row in sheet for cell in row)
    report = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "&lt;script&gt;" in report and "<img" not in report and "<script" not in report


def test_a_record_of_format_1_is_marked_rightly_or_refused(mark, tmp_path, capsys):
    path = Path(__file__).parent / "format_1/homework.json"
    text = path.read_text(encoding="utf-8")
    right = [written(solved(each["question"])) for each in json.loads(text)["students"][0]["exercises"]]
    rows = [["id", *range(1, 13)], ["7", *right]]
    assert mark(rows, homework=path) == (0, ["12"])
    for old, new, error in [
        ('"format":1', '"format":2', "Use a newer Descent Lab"),
        ('"learning_rate":0.1', '"learning_rate":0.2', "doesn't get the key's answer"),
        ('"learning_rate"', '"step_size"', "doesn't get the key's answer"),
        (text[-50:], "", "damaged"),
    ]:
        (tmp_path / "homework.json").write_text(text.replace(old, new), encoding="utf-8")
        assert mark(rows, homework=tmp_path) == (2, None)
        assert error in capsys.readouterr().err


def test_the_answers_are_never_written_over(folder, tmp_path):
    table = tmp_path / "marks.csv"
    table.write_bytes(content := as_csv([HEADER, ["007", *WRONG]]))
    assert main(["homework", "mark", str(folder), str(table), "--out", str(tmp_path)]) == 2
    assert table.read_bytes() == content


@pytest.mark.slow
def test_thirty_students_with_the_usual_slips(mark, tmp_path, capsys):
    usual = {
        "gradient": ["cross_terms", "missing_two"],
        "second_step": ["sequential", "wrong_sign"],
        "minibatch": ["sum_for_mean"],
        "line_search": ["no_search"],
        "adam": ["no_bias_correction"],
    }
    ids, dice, week = [f"{number:05}" for number in range(100, 130)], random.Random(0), tmp_path / "week"
    make(week, people=[[each] for each in ids], kinds=",".join(usual))
    slips = {each: [dice.choice([None] * 3 + own) for own in usual.values()] for each in ids}
    rows = [
        ["id", *"12345"],
        *([each, *map(written, map(solved, questions(week, each), slips[each]))] for each in ids),
    ]
    assert mark(rows, homework=week) == (0, [str(slips[each].count(None)) for each in ids])
    named = {(row["id"], int(row["problem"])): row["slip"] for row in read_csv(tmp_path / "slips.csv")}
    made = {(each, at): slip for each in ids for at, slip in enumerate(slips[each], 1) if slip}
    assert named.keys() == made.keys()
    for (each, at), slip in made.items():  # Now and then two slips give the same numbers.
        question = questions(week, each)[at - 1]
        assert solved(question, named[each, at]) == solved(question, slip)
    common = [(row["slip"], int(row["students"])) for row in read_csv(tmp_path / "class-slips.csv")]
    assert common == sorted(Counter(named.values()).items(), key=lambda pair: (-pair[1], pair[0]))

    make(tmp_path / "other", people=[[each] for each in ids], kinds=",".join(usual), secret="next week")
    assert mark(rows, homework=tmp_path / "other")[0] == 3
    assert "Hardly any answer to problem 1, 2, 3, 4, 5" in capsys.readouterr().err
    assert mark([rows[0], *([*row[:5], ""] for row in rows[1:])], homework=week)[0] == 3
    assert "Nobody answered problem 5" in capsys.readouterr().err
