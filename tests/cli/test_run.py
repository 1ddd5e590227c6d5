import csv
import io
import json
import os
import signal
import subprocess

import pytest

from descentlab.cli import main
from tests.servers import COMMAND, environment

ONE_STEP = ("--learning-rate", "0.1", "--max-steps", "1")


@pytest.fixture
def command(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "line.csv").write_text("x,y\n0.5,2\n1.5,4\n4,9\n")

    def call(*arguments):
        code = main(["run", *arguments])
        return code, *capsys.readouterr()

    return call


def answer(command, *arguments):
    return json.loads(command(*arguments, "--json")[1])


def test_the_summary_gives_the_end_point_and_the_verdict(command):
    code, out, err = command("(x-2)^2 + 10(y+1)^2", "--optimizer", "newton")
    assert (code, err) == (0, "")
    assert "x = 2, y = -1" in out and "Reached a minimum" in out


@pytest.mark.parametrize("start", ["-1,2", "x=-1,y=2", "(-1, 2)", "-1e0,2."])
def test_a_formula_and_a_start_may_begin_with_a_minus(command, start):
    assert answer(command, "-x^2+y^2", "--start", start, *ONE_STEP)["final"]["params"] == [-1.2, 1.6]


def test_a_table_is_fitted(command):
    fit = answer(command, "line.csv")["fit"]
    assert (fit["intercept"], fit["coefficients"]["x"]) == pytest.approx((1, 2))
    assert answer(command, "a x + b", "--data", "line.csv")["fit"]["values"] == pytest.approx(
        {"a": 2, "b": 1}
    )


def test_a_table_may_come_through_a_pipe(command, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"x,y\n0.5,1\n2,4\n7,14\n")))
    assert answer(command, "-")["fit"]["coefficients"] == pytest.approx({"x": 2})


def test_optimizers_and_schedules_take_their_parameters(command):
    arguments = ["x^2", "--start", "1", "--lr", "0.1", "--max-steps", "2"]
    arguments += ["--optimizer", "momentum,momentum,form=classical", "--schedule", "step,factor=0.1,every=1"]
    runs = answer(command, *arguments)["runs"]
    assert [run["final"]["params"][0] for run in runs] == pytest.approx([0.766, 0.604])


@pytest.mark.parametrize(
    "kind", [(), ("--optimizer", "gd,adam"), ("--vary", "learning_rate=0.001:0.01:3:log")]
)
def test_a_saved_answer_repeats_its_work(command, kind):
    command("himmelblau", "--set", "noise=0.1", "--max-steps", "20", "--json", "saved.json", *kind)
    with open("saved.json") as saved:
        assert answer(command, "saved.json") == json.load(saved)


def test_the_csv_holds_the_trajectory(command):
    code, out, _ = command("x^2", "--start", "1", *ONE_STEP, "--csv", "-")
    rows = list(csv.DictReader(io.StringIO(out.removeprefix("\ufeff"))))
    assert [(int(row["step"]), float(row["x"])) for row in rows] == [(0, 1), (1, 0.8)]
    assert code == 0


@pytest.mark.parametrize(
    ("arguments", "code", "words"),
    [
        (["x^2", "--json", "no/folder.json"], 1, "Can't write no/folder.json"),
        (["sinn(x)"], 2, "sinn"),
        (["absent.csv"], 2, "Can't read absent.csv"),
        (["line.csv", "--target", "z", "--language", "ko"], 2, "열"),
        (["line.csv", "--csv", "./line.csv"], 2, "already an input"),
        (["x^2", "--set", "problem=1"], 2, "no setting"),
        ([], 2, "Give a formula"),
        (["x^2", "--start", "1", "--lr", "10"], 3, ""),
        (["x^2", "--set", "noise=1", "--max-steps", "100000000", "--time-limit", "0.01"], 4, ""),
    ],
)
def test_exit_codes(command, arguments, code, words):
    actual, _, err = command(*arguments)
    assert actual == code and words in err


@pytest.mark.slow
@pytest.mark.skipif(not hasattr(os, "openpty"), reason="This system has no pseudo-terminals.")
def test_a_terminal_gets_a_progress_bar_and_ctrl_c_ends_the_run():
    screen, terminal = os.openpty()
    arguments = ["run", "x^2+sin(y)^2", "--set", "noise=1", "--max-steps", "100000000"]
    with subprocess.Popen([*COMMAND, *arguments], env=environment(), stderr=terminal) as process:
        os.close(terminal)
        shown = b""
        while b"%" not in shown:
            shown += os.read(screen, 1000)
        process.send_signal(signal.SIGINT)
    os.close(screen)
    assert process.returncode == 130
