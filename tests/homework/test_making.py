"""What fixes a sheet's numbers, and what `homework make` writes."""

import html
import json
import re
from pathlib import Path

import openpyxl
import pytest

from descentlab.operations.steps.practice_kinds import KINDS
from tests.homework.classroom import CLASS, make, questions
from tests.operations.steps.by_hand import solved

FORMAT_1 = Path(__file__).parent / "format_1/homework.json"


def record(folder):
    return json.loads((folder / "homework.json").read_text(encoding="utf-8"))


def test_the_numbers_follow_from_the_secret_and_the_id_alone(tmp_path):
    first, resaved, other = (tmp_path / name for name in "abc")
    make(first)
    make(resaved, people=[["ID"], ["99"], ["345"], ["7"]])
    make(other, secret="winter owl")
    assert questions(first, "007") == questions(resaved, "7")
    assert questions(first, "0345") == questions(resaved, "345")
    sheets = [questions(folder, student) for folder in (first, other) for student in ("007", "0012")]
    assert len({question for sheet in sheets for question in sheet}) == 12


def test_every_release_makes_the_same_sheets(tmp_path):
    stored = json.loads(FORMAT_1.read_text(encoding="utf-8"))
    make(tmp_path / "a", people=CLASS[:2], kinds=",".join(stored["kinds"]))
    made = record(tmp_path / "a")
    assert made["code"] == stored["code"]
    for new, old in zip(*(each["students"][0]["exercises"] for each in (made, stored)), strict=True):
        assert new["request"] == old["request"]


def test_a_kind_that_comes_twice_gives_two_problems(tmp_path):
    make(tmp_path / "a", people=CLASS[:2], kinds="newton," * 40)
    assert len(set(questions(tmp_path / "a", "007"))) == 40


def test_the_key_has_the_answer_that_the_sheets_words_lead_to(tmp_path):
    folder = tmp_path / "a"
    make(folder, people=CLASS[:2], kinds=",".join(KINDS))
    sections = (folder / "key.html").read_text(encoding="utf-8").split('<section class="problem">')[1:]
    for question, section in zip(questions(folder, "007"), sections, strict=True):
        assert question in html.unescape(section)
        answer, section = [float(each) for each in solved(question)], section.replace("−", "-")
        stated = re.findall(r"= (-?[\d.]+)", section.partition("</h3>")[0])
        assert list(map(float, stated)) == pytest.approx(answer, abs=5.1e-4)
        worked = re.findall(r"<mn>(.*?)</mn>", section)[-len(answer) :]
        assert list(map(float, worked)) == pytest.approx(answer, abs=1e-5)


def test_a_late_student_is_added_and_nothing_handed_out_is_lost(tmp_path, capsys):
    folder = tmp_path / "a"
    make(folder)
    before = record(folder)["students"]
    (folder / "answers.xlsx").write_bytes(b"filled in")
    assert make(folder, people=[*CLASS[:3], ["0400", "Late", ""]]) == 0
    after = record(folder)["students"]
    assert [student for student in after if student["id"] != "0400"] == before and len(after) == 4
    assert "No longer on the list" in capsys.readouterr().out
    assert (folder / "answers.xlsx").read_bytes() == b"filled in"
    assert make(folder, secret="another") == make(folder, kinds="step") == 2
    renumbered = [CLASS[0], ["007", "New", ""], ["008", "Kim, Minji", ""]]
    assert make(folder, people=renumbered) == 2
    assert record(folder)["students"] == after


def test_names_stay_text_and_the_secret_is_written_nowhere(tmp_path):
    folder, people = tmp_path / "a", [CLASS[0], ["../1", "<img src=x>", ""], ["..:1", "=1+1", ""]]
    assert make(folder, "--title", "<b>", "--language", "ko", people=people) == 0
    assert len(list((folder / "sheets").iterdir())) == 2
    for path in [*folder.rglob("*.html"), folder / "homework.json"]:
        text = path.read_text(encoding="utf-8")
        assert "autumn" not in text and "니까?" in text
        assert path.suffix == ".json" or ("<img" not in text and "&lt;b&gt;" in text)
    name = openpyxl.load_workbook(folder / "answers.xlsx").active["B3"]
    assert (name.value, name.data_type) == ("=1+1", "s")


@pytest.mark.parametrize(
    ("settings", "error"),
    [
        ({"kinds": "step,adan"}, "The kinds are adam,"),
        ({"kinds": ","}, "from 1 to 40"),
        ({"secret": " "}, "empty"),
    ],
)
def test_a_refusal_writes_nothing(tmp_path, capsys, settings, error):
    assert make(tmp_path / "a", **settings) == 2
    assert error in capsys.readouterr().err and not (tmp_path / "a").exists()
