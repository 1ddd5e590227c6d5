"""Runs that differ in more than their method, and sweeps over a number of the problem."""

import csv
import io
import json

import numpy as np
import pytest

import descentlab
from descentlab.cli import main
from descentlab.messages.errors import InputError
from descentlab.operations.context import Context
from descentlab.operations.fits.overlays import overlaid_picture
from descentlab.operations.fits.picture_models import FitPictureRequest
from descentlab.operations.previews.models import PreviewRequest
from descentlab.operations.previews.previews import preview
from descentlab.operations.runs.models import ComparisonRequest
from descentlab.operations.runs.runs import compare
from descentlab.schema.modelling import to_json
from descentlab.schema.validation import validated
from tests.descents import STORE, function, patched, post, regression, sweep

CURVE = {"kind": "regression", "dataset": "curve", "model": {"name": "polynomial", "degree": 3}}
SHARED = {"problem": CURVE, "stop": {"max_steps": 40}}
CHANGES = [
    {},
    {"problem": {"l2": 0.1}},
    {"start": [1, 2, 3, 4], "max_points": 5},
    {"problem": {"scaling": "none"}},
    {"problem": {"model": {"degree": 5}, "holdout": 0.3}, "seed": 4},
    {"stop": {"max_steps": None, "max_epochs": 7}, "method": {"learning_rate": 0.01}},
]


def ask(operation, model, body):
    return operation(validated(model, body), Context(STORE))


def test_each_run_is_the_single_run_of_its_patched_request():
    method = {"optimizer": {"name": "momentum"}}
    answer = ask(compare, ComparisonRequest, SHARED | {"methods": [method | {"changes": c} for c in CHANGES]})
    for run, changes in zip(answer.runs, CHANGES, strict=True):
        assert to_json(run) == to_json(post(patched(SHARED | {"method": method}, changes)))
    assert (answer.landscapes, answer.spaces) == ([0, 1, 0, 3, 4, 0], [0, 0, 0, 3, 4, 0])


def test_a_label_leaves_the_method_to_be_chosen():
    problem = CURVE | {"model": {"name": "formula", "formula": "a x + b"}}
    [run] = ask(
        compare, ComparisonRequest, {"problem": problem, "methods": [{"label": "Line", "changes": None}]}
    ).runs
    assert run.request.method.optimizer.name == "levenberg_marquardt"


@pytest.mark.parametrize(
    ("shared", "changes", "loc"),
    [
        ({}, {"problem": {"l2": -1}}, ("methods", 1, "changes", "problem", "l2")),
        ({}, {"strat": [1]}, ("methods", 1, "changes", "strat")),
        ({}, {"start": [1]}, ("methods", 1, "changes", "start")),
        ({}, {"problem": None}, ("methods", 1, "changes", "problem")),
        ({}, json.loads('{"stop":' * 500 + "1" + "}" * 500), ("methods", 1, "changes")),
        ({"target": "nothing"}, {"problem": {"l2": 1}}, ("problem", "target")),
    ],
)
def test_a_fault_is_placed_where_it_was_written(shared, changes, loc):
    methods = [{"changes": {"problem": {"l2": 2}}}, {"changes": changes}]
    with pytest.raises(InputError) as refusal:
        ask(compare, ComparisonRequest, {"problem": CURVE | shared, "methods": methods})
    assert refusal.value.loc == loc


def test_a_preview_places_only_the_runs_in_the_selected_ones_space():
    axis = {"direction": [1, 0, 0, 0, 0, 0], "low": -1, "high": 1, "pixels": 100}
    body = {"methods": [{"changes": each} for each in CHANGES], "selected": 4, "axes": [axis], "picture": {}}
    runs = ask(preview, PreviewRequest, SHARED | body).runs
    assert [len(run.axes) for run in runs] == [0, 0, 0, 0, 1, 0]
    assert all(run.fit for run in runs)


def test_fits_of_two_degrees_share_a_picture():
    x = np.linspace(-1, 2, 12)
    line = regression({"x": x.tolist(), "y": np.sin(3 * x).tolist()})
    cubic = line | {"model": CURVE["model"]}
    points = [post({"problem": each}).fit.exact.params.tolist() for each in (cubic, line)]
    body = {"problem": line, "points": points, "owners": [{"problem": cubic}, None]}
    picture = ask(overlaid_picture, FitPictureRequest, body)
    for fit, degree in zip(picture.fits, (3, 1), strict=True):
        assert fit.curve == pytest.approx(np.polyval(np.polyfit(x, np.sin(3 * x), degree), picture.x))


def test_python_names_exports_and_repeats_such_runs(tmp_path):
    methods = [{"label": '=Plain, "as is"'}, {"l2": 0.1}, {"degree": 2, "start": [0, 0, 1]}]
    runs = descentlab.compare(SHARED, methods)
    assert runs.labels[1:] == [
        "Gradient descent · degree = 3 · l2 = 0.1",
        "Gradient descent · degree = 2 · l2 = 0",
    ]
    rows = list(csv.DictReader(io.StringIO(runs.to_csv())))
    assert rows[0]["label"] == """'=Plain, "as is\""""
    assert (rows[-1]["run"], rows[-1][runs[0].parameters[-1]]) == ("3", "")
    paths = {trace.name: trace.line.dash for trace in runs.plot().data[1:] if trace.mode == "lines+markers"}
    assert list(paths.values()) == ["solid", "dash"]
    (saved := tmp_path / "runs.json").write_text(runs.to_json(), encoding="utf-8")
    for again in (runs.request, saved):
        assert json.loads(descentlab.compare(again).to_json()) == json.loads(runs.to_json())


@pytest.mark.parametrize(
    "other",
    [
        {"vary": "learning_rate", "from": 0.001, "to": 0.002, "count": 2},
        {"vary": "holdout", "from": 0.2, "to": 0.4, "count": 2},
    ],
)
def test_a_cell_over_the_problem_is_that_single_run(other):
    axes = [other, {"vary": "l2", "from": 0.01, "to": 100, "count": 3, "scale": "log"}]
    body = SHARED | {"problem": CURVE | {"holdout": 0.3}, "include": ["final_params", "holdout_loss"]}
    answer = sweep(body | {"axes": axes})
    for row, column in np.ndindex(2, 3):
        cell = answer.request.model_dump()
        cell["method" if other["vary"] == "learning_rate" else "problem"][other["vary"]] = answer.axes[
            0
        ].values[row]
        cell["problem"]["l2"] = answer.axes[1].values[column]
        run = post(cell)
        assert answer.final_params[row, column].tolist() == run.final.params.tolist()
        assert answer.holdout_loss[row, column] == run.fit.holdout.loss


def test_a_sweep_over_l2_follows_the_ridge_path():
    generator = np.random.default_rng(0)
    x, y = generator.normal(size=(30, 3)), generator.normal(size=30)
    axes = {"l2": (1e-3, 1e3, 7, "log")}
    path = descentlab.sweep(
        None, axes, data=(x, y), scaling="none", intercept=False, include=["final_params"]
    )
    for l2, found in zip(path.axes["l2"], path.final_params, strict=True):
        assert found == pytest.approx(np.linalg.solve(x.T @ x + 30 * l2 * np.eye(3), x.T @ y), abs=1e-7)


@pytest.mark.parametrize(
    ("problem", "vary", "first", "include", "key"),
    [
        (CURVE, "l2", -1, [], "run.axis_out_of_range"),
        (CURVE, "model.degree", 1, ["final_params"], "run.axis_changes_parameters"),
        (CURVE, "l2", 0, ["holdout_loss"], "run.nothing_held_out"),
        (function("x^2"), "l2", 0, [], "run.cannot_vary"),
    ],
)
def test_a_sweep_over_the_problem_refuses(problem, vary, first, include, key):
    with pytest.raises(InputError) as refusal:
        sweep(
            {
                "problem": problem,
                "axes": [{"vary": vary, "from": first, "to": 3, "count": 3}],
                "include": include,
            }
        )
    assert refusal.value.key == key


def test_initialisations_share_a_landscape_and_a_constant_can_be_swept():
    runs = descentlab.compare(
        dataset="curve", model="network", max_steps=2, methods=[{"init": "he"}, {"init": "small"}]
    )
    assert runs.answer.landscapes == [0, 0]
    assert runs[0].trajectory.params[0].tolist() != runs[1].trajectory.params[0].tolist()
    ends = descentlab.sweep(
        "(x - k)^2", {"constants.k": (1, 3, 3)}, constants={"k": 0}, include=["final_params"]
    )
    assert ends.plot("final_params").data[0].y == pytest.approx([1, 2, 3])


def test_the_command_line_draws_the_lasso_path_and_compares_penalties(tmp_path, capsys):
    cells = tmp_path / "cells.csv"
    vary = ["--vary", "l1=1e3:1e6:4:log", "--include", "final_params", "--csv", str(cells)]
    assert main(["run", "--dataset", "houses", *vary, "--html", str(tmp_path / "paths.html")]) == 0
    areas = [float(row["final.area"]) for row in csv.DictReader(cells.read_text().splitlines())]
    assert areas[0] > areas[1] > areas[2] > areas[3] == 0
    assert main(["run", "--dataset", "houses", "--optimizer", "gd,label=Plain,gd,l2=0.1,label=Ridge"]) == 0
    assert "Ridge: Reached a minimum" in capsys.readouterr().out
