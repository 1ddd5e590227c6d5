"""What a saved page holds, from REST, Python and the command line. tests/browser/test_talk.py opens one."""

import base64
import json
import re
import zlib
from pathlib import Path

import numpy as np
import pytest

import descentlab
from descentlab.cli import main
from descentlab.operations.talks import saving

SAMPLE = Path(__file__).parent / "version_1.talk.json"


class Saved:
    def __init__(self, html):
        self.index = json.loads(re.search(r'id="recording" type="application/json">(.*?)</script>', html)[1])

    def part(self, number):
        return json.loads(zlib.decompress(base64.b64decode(self.index["parts"][number])))

    def stops(self, scene=0):
        return [self.part(stop) for stop in self.index["scenes"][scene]["stops"]]

    def runs(self, stop):
        return self.part(stop["comparison"])["runs"]


def test_each_stop_is_that_run_worked_out_by_hand_on_one_landscape():
    result = descentlab.run("x^2 + 10y^2", start=[3, 1], learning_rate=0.01, max_steps=5)
    saved = Saved(result.to_html(slider={"learning_rate": (0.01, 0.11, 6, "linear")}))
    for stop, rate in zip(saved.stops(), np.linspace(0.01, 0.11, 6), strict=True):
        path = [[3 * (1 - 2 * rate) ** step, (1 - 20 * rate) ** step] for step in range(6)]
        assert saved.runs(stop)[0]["trajectory"]["params"] == pytest.approx(np.array(path))
    assert len({stop["grounds"]["0"]["surface"] for stop in saved.stops()}) == 1


def test_a_slider_moves_one_runs_penalty_and_leaves_the_other_run_alone():
    result = descentlab.compare("(x - 2)^2 + y^2", [{}, {"l1": 1}], start=[0, 2], learning_rate=0.2)
    saved = Saved(result.to_html(slider={"l1": (0, 2, 3)}))
    ends = [[run["trajectory"]["params"][-1][0] for run in saved.runs(stop)] for stop in saved.stops()]
    assert np.array(ends) == pytest.approx(np.array([[2, 2], [2, 1.5], [2, 1]]))


def test_a_constant_changes_the_landscape_within_a_frame_that_holds_every_minimum():
    result = descentlab.run("(x - a)^2 + y^2", constants={"a": 1}, start=[0, 2], learning_rate=0.2)
    saved = Saved(result.to_html(slider={"a": (-4, 6, 3)}))
    grounds = [stop["grounds"]["0"] for stop in saved.stops()]
    assert [saved.part(each["surface"])["minima"][0]["x"] for each in grounds] == pytest.approx([-4, 1, 6])
    [(low, high)] = {tuple(each["in_sight"]["x"]) for each in grounds}
    assert low < -4 and high > 6


def test_the_fit_at_each_held_step_is_that_steps_line():
    x = np.arange(10.0)
    result = descentlab.run(data=(x, 1 + 2 * x), scaling="none", learning_rate=0.005, max_steps=400)
    saved = Saved(result.to_html())
    [stop] = saved.stops()
    picture, steps = stop["grounds"]["0"]["picture"], saved.part(stop["steps"])
    assert steps[:5] == [0, 1, 2, 3, 4] and steps[-1] == 400
    grid = np.array(saved.part(picture["data"])["x"])
    for step, fit in zip(steps, saved.part(picture["runs"][0]["fits"]), strict=True):
        intercept, slope = result.trajectory.params[step]
        assert fit["curve"] == pytest.approx(intercept + slope * grid, abs=0.01)


def test_a_landscape_and_theory_are_held_for_each_run_that_differs_in_its_loss():
    methods = [{}, {"constants": {"a": 3}}]
    result = descentlab.compare(
        "(x - a)^2 + 4y^2", methods, constants={"a": 1}, start=[0, 1], learning_rate=0.1
    )
    scene = result.scene().entry | {"view": {"curves": {"top": {"quantity": "distance"}}}}
    saved = Saved(descentlab.talk({"version": 1, "scenes": [scene]}).to_html())
    [stop] = saved.stops()
    minima = [saved.part(ground["surface"])["minima"][0]["x"] for ground in stop["grounds"].values()]
    assert minima == pytest.approx([1, 3])
    distances = [run["distance"][0] for run in saved.part(stop["convergence"])["runs"]]
    assert distances == pytest.approx([2**0.5, 10**0.5])


def test_a_page_gives_up_detail_to_stay_within_its_size_and_says_so(monkeypatch):
    result = descentlab.run("rosenbrock", noise=1.0, max_steps=1000)
    most = len(result.to_html().encode()) + 200_000
    monkeypatch.setattr(saving, "MOST_BYTES", most)
    with pytest.warns(UserWarning, match="To stay under 10 MB"):
        html = result.to_html(slider={"noise": (0.1, 1, 8)})
    saved = Saved(html)
    steps = saved.runs(saved.stops()[3])[0]["trajectory"]["step"]
    assert len(html.encode()) < most and len(steps) < 500 and (steps[1], steps[-1]) == (1, 1000)
    with pytest.raises(descentlab.InputError, match="doesn't fit"):
        result.to_html(slider={"noise": (0.1, 1, 101)})


def test_rest_python_and_the_command_write_the_same_page(client, tmp_path, capsys):
    result = descentlab.run("x^2 + 4y^2", start=[3, 1], optimizer="momentum")
    talk = descentlab.talk([result.scene(slider={"momentum": (0, 0.9, 3)})])
    talk_file, file = tmp_path / "week.talk.json", tmp_path / "week.html"
    talk_file.write_text(talk.to_json(), encoding="utf-8")
    html = result.to_html(slider={"momentum": (0, 0.9, 3)})
    assert client.post("/exports/html", json=json.loads(talk.to_json())).json()["content"] == html
    assert main(["talk", str(talk_file), "--html", str(file), "--link"]) == 0
    assert file.read_text(encoding="utf-8") == html and capsys.readouterr().out.strip() == talk.link()
    run = ["run", "x^2 + 4y^2", "--start", "3,1", "--optimizer", "momentum", "--slider", "momentum=0:0.9:3"]
    assert main([*run, "--html", str(tmp_path / "run.html")]) == 0
    assert (tmp_path / "run.html").read_text(encoding="utf-8") == html
    assert main(run) == 2 and main(["talk", str(talk_file), "--html", str(talk_file)]) == 2


def test_a_python_function_is_saved_as_a_page_but_not_as_a_talks_file():
    result = descentlab.run(lambda w: w @ w, start=[1, 2], learning_rate=0.1, max_steps=1)
    saved = Saved(result.to_html(slider={"learning_rate": (0.1, 0.25, 2)}))
    assert saved.runs(saved.stops()[1])[0]["final"]["params"] == pytest.approx([0.5, 1])
    with pytest.raises(descentlab.InputError, match="formula"):
        descentlab.talk([result.scene()]).to_json()


def test_the_first_format_is_read_whole():
    assert json.loads(descentlab.talk(SAMPLE).to_json()) == json.loads(SAMPLE.read_text(encoding="utf-8"))


def test_a_fault_names_its_scene_and_a_later_format_is_told_apart(tmp_path):
    sound = {"request": {"problem": {"kind": "function", "formula": "x^2"}, "methods": [{}]}}
    talk = {"version": 1, "scenes": [sound, sound | {"slider": {"vary": "constants.k"}}]}
    with pytest.raises(descentlab.InputError, match=r"Scene 2: .* no number called constants\.k"):
        descentlab.talk(talk).to_html()
    with pytest.raises(descentlab.InputError, match="later release"):
        descentlab.talk(talk | {"version": 2})
    (tmp_path / "notes.json").write_text("Week 3")
    with pytest.raises(descentlab.InputError, match="no talk"):
        descentlab.talk(tmp_path / "notes.json")
