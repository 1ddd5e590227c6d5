"""A lecturer's own folder: what is served, what a broken file does, and what the checks catch."""

import random
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest

from descentlab.cli import main
from descentlab.lessons.checking import lesson_faults
from descentlab.lessons.numbers import read_numbers
from descentlab.lessons.prose import loose_numbers, typeset
from descentlab.lessons.shelf import BUILT_IN, lesson_files, list_lessons, open_lesson
from descentlab.messages.errors import InputError
from descentlab.operations.context import Context
from tests.descents import STORE

MANUAL = (Path(__file__).parents[2] / "docs/lessons.md").read_text(encoding="utf-8")
EXAMPLE = re.search(r"```toml\n(.*?)```", MANUAL, re.S)[1]


def write(folder, old="", new="", name="mine"):
    assert old in EXAMPLE
    path = folder / f"{name}.toml"
    path.write_text(EXAMPLE.replace(old, new, 1), encoding="utf-8")
    return path


def test_the_manuals_example_holds(tmp_path):
    assert lesson_faults(write(tmp_path), Context(STORE)) == []


def test_runs_wait_at_the_start_until_the_question_is_answered(tmp_path):
    write(tmp_path)
    first, second = open_lesson("mine", tmp_path).steps
    assert (first.scene.request["stop"], first.revealed.request["stop"]) == (
        {"max_steps": 0},
        {"max_steps": 20},
    )
    assert [(each.value, each.right) for each in first.question.numbers] == [(1.6, True), (2.4, False)]
    assert second.scene.request["methods"] == [{"learning_rate": 0.1}]
    assert second.revealed.request["methods"] == [{"learning_rate": 1.1}]
    assert second.tries[0].scene.view == {"window": {"x": [-4, 4]}, "drawer": "rates"}


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ('is = "1.6"', 'is = "1.7"', "step 1: `next` is written as 1.7, but the engine gives 1.6"),
        ('is = "1.6"', 'is = "2"', "`next` is written as 2,"),
        ('is = "1.6"', 'is = "(1.6, 1.6)"', "must be a single number"),
        ('about = "0.023"', 'about = "0.024"', "but the engine gives 0.02305843009"),
        ("start = [2]", "start = [3]", "`start` is written as 2, but the engine gives 3"),
        ('f = { formula = "x^2"', 'f = { formula = "x^2 + 0.001"', "isn't the same function"),
        ("run.loss < run.losses[0]", "run.loss > run.losses[0]", "isn't true"),
        ("run.loss < run.losses[0]", "run.loss", "isn't true"),
        ("run.loss < run.losses[0]", "run.los < 1", "can't be worked out"),
        ("run.loss < run.losses[0]", "open('x') == 1", "'open' not defined"),
        ("run.loss < run.losses[0]", "run.__class__ == 1", "can't be worked out"),
        ("run.path[1]", "run.verdict", "which is no number"),
        ("run.verdict == 'minimum'", "run.steps > 1", "belongs to a wrong choice"),
        ('verdicts = ["diverged"]', 'verdicts = ["oscillating"]', "the page shows diverged: “Diverged"),
        ("One step", "Step 7", "The number 7 is typed into the prose"),
        ('"function", formula = "x^2"', '"function", formula = "sinn(x)"', "sinn"),
    ],
)
def test_a_check_catches_what_has_drifted(tmp_path, old, new, fault):
    assert fault in "\n".join(lesson_faults(write(tmp_path, old, new), Context(STORE)))


@pytest.mark.parametrize(
    ("old", "new", "error"),
    [
        ("[setup]", "[setup", "broken.toml: This isn't valid TOML"),
        ("question =", "qestion =", "question"),
        ("@rate", "@rat", "step 1: No value is named `rat`"),
        (r"\eta", r"\etaa", r"unknown command \etaa"),
        (r"\eta", r"x^a^b", "can't be typeset"),
        ("right = true, ", "", "step 2: Exactly one choice"),
        ('answer = "next"', "", "either `choices` or an `answer`"),
        ('is = "1.6"', 'is = "1,6"', "“1,6” is no number"),
        ('is = "1.6"', "is = 1.6", "steps[0].values.next.is"),
        ('is = "1.6"', 'is = "1.6", about = "2"', "exactly one of"),
        ("learning_rate = 1.1", "learning_rat = 1.1", "step 2: "),
        ("start = [2]", "start = [nan]", "start"),
        ("start = [2]", "start = 2020-01-01", "start"),
    ],
)
def test_a_broken_file_spoils_only_itself(tmp_path, old, new, error):
    write(tmp_path, old, new, "broken")
    write(tmp_path, name="sound")
    broken, sound = list_lessons(tmp_path).lessons
    assert error in broken.error
    assert (sound.title, sound.error) == ("My first lesson", None)


def test_files_as_editors_save_them(tmp_path):
    (tmp_path / "a.toml").write_bytes(EXAMPLE.replace("\n", "\r\n").encode("utf-8-sig"))
    (tmp_path / "a2.toml").write_bytes(EXAMPLE.encode("utf-16"))
    (tmp_path / "b.toml").write_bytes(EXAMPLE.encode("cp949"))
    (tmp_path / "c.toml").mkdir()
    (tmp_path / "._a.toml").write_bytes(b"\0\5\26\7")
    notepad, powershell, legacy, folder = [entry.error for entry in list_lessons(tmp_path).lessons]
    assert notepad is powershell is None and "isn't UTF-8" in legacy and "can't be read" in folder
    assert "DESCENTLAB_LESSONS_DIR" in list_lessons(tmp_path / "absent").note


def test_any_edit_gives_a_lesson_or_a_clear_error(tmp_path):
    chance, outcomes = random.Random(0), set()
    for number in range(300):
        at = chance.randrange(len(EXAMPLE))
        edited = (
            EXAMPLE[:at] + chance.choice(["", *"$@\\{}[]*^_\"'=.\n0"]) + EXAMPLE[at + chance.randrange(4) :]
        )
        (tmp_path / f"{number}.toml").write_text(edited, encoding="utf-8")
    for entry in list_lessons(tmp_path).lessons:
        assert entry.error is None or entry.error.startswith(f"{entry.id}.toml")
        outcomes.add(entry.error is None)
    assert outcomes == {True, False}


def test_text_stays_text():
    [spans] = typeset(
        r"<b>\$5 \@home</b> $\text{<img src=x onerror=alert(1)>} \href{javascript:x}{y} < z$", {}
    )
    assert (spans[0].kind, spans[0].content) == ("text", "<b>$5 @home</b> ")
    elements = list(ElementTree.fromstring(spans[1].content).iter())
    assert {element.tag for element in elements} <= {"math", "mrow", "mtext", "mi", "mo"}
    assert {name for element in elements for name in element.attrib} == {"display"}


def test_notation_is_no_loose_number():
    assert loose_numbers(r"$x_1^2 + H^{-1} (1 - t) = 0$ and @g2") == []
    assert loose_numbers(r"$2x = 1$, $x^{10} = 0.5$, 0 and 1,000") == ["2", "1", "10", "0.5", "0", "1,000"]


@pytest.mark.parametrize(
    ("text", "values"),
    [("1,000", [1000]), ("-2.5e-3", [-0.0025]), ("32.5%", [0.325]), ("(1,000, -0.5)", [1000, -0.5])],
)
def test_written_numbers(text, values):
    assert [number.value for number in read_numbers(text)] == values
    with pytest.raises(InputError):
        read_numbers(text + "x")


def test_copying_keeps_a_lecturers_edits(tmp_path, capsys):
    edited = write(tmp_path, 'is = "1.6"', 'is = "1.7"', "01-gradient")
    assert main(["lessons", "copy", str(tmp_path)]) == 0
    assert list(lesson_files(tmp_path)) == list(lesson_files(BUILT_IN))
    assert main(["lessons", "check", str(tmp_path / "02-one-step.toml")]) == 0
    assert main(["lessons", "check", str(edited)]) == 1
    assert "the engine gives 1.6" in capsys.readouterr().out
    assert main(["lessons", "check", str(tmp_path / "absent")]) == 2


def test_the_rule_against_numbers_in_prose_is_the_lecturers_to_turn_on(tmp_path, capsys):
    loose = str(write(tmp_path, "Now raise", "As in the 2024 notes, raise"))
    assert main(["lessons", "check", loose]) == 0
    assert main(["lessons", "check", loose, "--strict"]) == 1
    assert "The number 2024 is typed" in capsys.readouterr().out
    assert loose_numbers("In figure 6-3, Eq. (2.4), 그림 6-3 and 4장 it is stable 7 times") == ["7"]


def test_own_lessons_stand_beside_the_built_in_ones(tmp_path, start_server):
    for name in ("03a-mine", "01-gradient"):
        write(tmp_path, name=name)
    client = start_server("--extra-lessons-dir", str(tmp_path)).client
    listed, built_in = client.get("/lessons").json(), list(lesson_files(BUILT_IN))
    assert [entry["id"] for entry in listed["lessons"]] == [*built_in[:3], "03a-mine", *built_in[3:]]
    assert listed["note"] is None
    titles = [client.get(f"/lessons/{name}").json()["title"] for name in ("03a-mine", *built_in[:2])]
    assert titles == ["My first lesson", "My first lesson", "One step by hand"]
    assert "DESCENTLAB_EXTRA_LESSONS_DIR" in list_lessons(BUILT_IN, tmp_path / "absent").note


def test_the_server_serves_the_folder_as_it_is_now(tmp_path, start_server):
    write(tmp_path)
    write(tmp_path, "[setup]", "[setup", "broken")
    client = start_server(lessons_dir=tmp_path).client
    assert [entry["id"] for entry in client.get("/lessons").json()["lessons"]] == ["broken", "mine"]
    korean = client.get("/lessons/mine", headers={"Accept-Language": "ko"}).json()
    assert korean["title"] == "나의 첫 수업"
    assert korean["steps"][0]["title"] == [[{"kind": "text", "content": "One step"}]]
    write(tmp_path, "My first lesson", "Renamed")
    assert client.get("/lessons/mine").json()["title"] == "Renamed"
    statuses = [client.get(f"/lessons/{name}").status_code for name in ("broken", "absent", "..%2Fmine")]
    assert statuses == [422, 404, 404]
