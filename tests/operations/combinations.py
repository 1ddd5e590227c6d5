"""Seeded requests that combine a problem's options with a method's, and what must hold for all of them."""

import contextlib
import io
import json
import random
from typing import get_type_hints

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

from descentlab.api.routes import exports, fits, pictures, runs, steps
from descentlab.methods.optimizers import OPTIMIZERS
from descentlab.methods.schedules import SCHEDULES
from descentlab.methods.starters import STARTERS
from descentlab.operations.context import Context
from descentlab.schema.modelling import to_json
from descentlab.schema.validation import validated
from tests.descents import STORE, function, patched, regression

_A, _B, _NOISE = np.random.default_rng(0).normal(size=(3, 24))
_FEATURES = {"a": (2 * _A + 1).tolist(), "b": _B.tolist()}
_SCORE = _A - 0.5 * _B + _NOISE


def _fit(target, **fields):
    return regression(_FEATURES | {"y": target.tolist()}, features=["a", "b"]) | fields


_TWO, _THREE = np.where(_SCORE > 0, "yes", "no"), np.array(list("pqr"))[np.digitize(_SCORE, [-0.6, 0.6])]
PROBLEMS = [
    function("(x - 2)^2 + k (y + 1)^2 + x y") | {"constants": {"k": 3}},
    function(r"\sum_{i=1}^{n} i (x_i - i/2)^2") | {"constants": {"n": 3}},
    function("(x^2 - k)^2 + (y - x)^2 + x/2") | {"constants": {"k": 2}},
    function("(x - k)^2") | {"constants": {"k": 1.5}},
    _fit(_SCORE),
    _fit(_SCORE, loss="half_sse"),
    _fit(_SCORE, loss="huber", features=["a"]),
    _fit(_SCORE, model={"name": "polynomial", "interactions": True}),
    _fit(
        _SCORE, features=["a"], model={"name": "formula", "formula": "p tanh(k a) + q"}, constants={"k": 0.5}
    ),
    _fit(_SCORE, model={"name": "network", "hidden": [2], "init": "xavier"}),
    _fit(_TWO, model={"name": "logistic", "degree": 2}),
    _fit(_TWO, model={"name": "logistic"}, loss="hinge"),
    _fit(_THREE),
    _fit(_THREE, features=["a"]),
    _fit(_THREE, model={"name": "network", "hidden": [2], "init": "he"}),
]
CONSTRAINTS = [
    {"name": "box", "low": [-0.25], "high": [0.75]},
    {"name": "box", "low": [0]},
    {"name": "ball", "radius": 0.75},
    {"name": "ball", "radius": 9},
    {"name": "l1_ball", "radius": 1.25},
    {"name": "simplex"},
]
_RULES = [
    *({"name": "custom", "rule": name} for name in STARTERS),
    {"name": "custom", "rule": "v = mu v + g; w = w - eta v", "constants": {"mu": 0.5}},
]
_FAVOURED = ["gd", "gd", "fista", "frank_wolfe", "coordinate_descent", "svrg"]


def draw_problem(draw):
    problem = dict(draw.choice(PROBLEMS))
    options = {"l1": (0.4, [0.05, 0.5]), "constraint": (0.4, CONSTRAINTS)}
    if problem["kind"] == "regression":
        options |= {"l2": (0.4, [0.05]), "holdout": (0.4, [0.25]), "scaling": (0.15, ["none", "minmax"])}
        options |= {"intercept": (0.1, [False])}
    return problem | _some(draw, options)


def _some(draw, options):
    """Of name → (chance, values)."""
    return {name: draw.choice(values) for name, (chance, values) in options.items() if draw.random() < chance}


def draw_method(draw, problem):
    names = draw.choice([_FAVOURED, _FAVOURED, list(OPTIMIZERS), list(OPTIMIZERS), None])
    optimizer = {"name": draw.choice(names)} if names else draw.choice(_RULES)
    if "weight_decay" in OPTIMIZERS[optimizer["name"]].model_fields:
        optimizer |= _some(draw, {"weight_decay": (0.3, [0.1])})
    schedules = [{"name": name} for name in SCHEDULES]
    schedules += [{"name": "formula", "formula": "eta0 (1 - t/(2T))", "warmup": 3}]
    options = {"schedule": (0.35, schedules), "learning_rate": (0.4, [0.02, 0.1])}
    options |= {"line_search": (0.12, ["backtracking", "backtracking", "wolfe", "exact"])}
    if not OPTIMIZERS[optimizer["name"]].second_order:
        options |= {"clip": (0.2, [0.5]), "noise": (0.12, [0.1])}
        options |= {"variant": (0.35 * (problem["kind"] == "regression"), ["minibatch", "stochastic"])}
    method = {"optimizer": optimizer} | _some(draw, options)
    return method | ({"batch_size": 5} if method.get("variant") == "minibatch" else {})


def draw_request(seed):
    draw = random.Random(seed)
    problem = draw_problem(draw)
    stop = {"max_steps": draw.choice([12, 40])} | _some(
        draw, {"patience": (0.3 * ("holdout" in problem), [2])}
    )
    request = {"problem": problem, "method": draw_method(draw, problem), "stop": stop, "seed": seed % 3}
    return request | _some(draw, {"start": (0.3, ["random"])})


def ask(operation, body):
    """Through JSON in both directions, as over REST."""
    model = get_type_hints(operation)["request"]
    answer = operation(validated(model, json.loads(json.dumps(body))), Context(STORE))
    return json.loads(to_json(answer))


def _without(request, *names):
    return {name: value for name, value in request.items() if name not in names}


def _problem_of(answer):
    return {name: answer["request"][name] for name in ("problem", "seed")}


def its_request_repeats_it(body, answer):
    again = ask(runs.run, answer["request"])
    assert again["request"] == answer["request"]
    assert again["trajectory"] == answer["trajectory"]
    assert again["diagnosis"] == answer["diagnosis"]


def _other_values(problem):
    """Field → a patch of the problem that sets it, and the value."""
    values = {"l1": ({"l1": 0.25}, 0.25)}
    if "k" in problem.get("constants", {}):
        values["constants.k"] = {"constants": {"k": 1.25}}, 1.25
    if "radius" in problem.get("constraint", {}):
        values["constraint.radius"] = {"constraint": {"radius": 0.5}}, 0.5
    if problem["kind"] == "regression":
        values["l2"] = {"l2": 0.25}, 0.25
    return values


def a_changed_run_is_the_single_run(body, answer):
    *_, (patch, _) = _other_values(body["problem"]).values()
    methods = [body["method"], body["method"] | {"changes": {"problem": patch, "seed": 5}}]
    first, second = ask(runs.compare, _without(body, "method") | {"methods": methods})["runs"]
    assert first == answer
    assert second == ask(runs.run, patched(body, methods[1]["changes"]))


def a_sweeps_cell_is_the_single_run(body, answer):
    axes = {name: ({"problem": patch}, at) for name, (patch, at) in _other_values(body["problem"]).items()}
    axes["learning_rate"] = {"method": {"learning_rate": 0.03125}}, 0.03125
    if "holdout" not in body["problem"]:
        axes["seed"] = {"seed": 4}, 4
    for name, (patch, at) in axes.items():
        axis = {"vary": name, "from": 2 * at, "to": at, "count": 2}
        swept = ask(runs.sweep, body | {"axes": [axis], "include": ["final_params"]})
        single = ask(runs.run, patched(swept["request"], patch))
        assert swept["steps"][1] == single["steps"], name
        if single["stopped_by"] != "non_finite":
            assert_allclose(swept["final_params"][1], single["final"]["params"], 1e-9, 1e-12, err_msg=name)
            assert_allclose(swept["final_loss"][1], single["final"]["loss"], 1e-9, 1e-12, err_msg=name)


def its_steps_are_its_path(body, answer):
    path = answer["trajectory"]
    for at in {0, answer["steps"] // 2, answer["steps"] - 1} & set(range(answer["steps"])):
        request = answer["request"] | {"step": at}
        step = ask(steps.step, request | {"include": ["model", "search"]})
        assert_array_equal([step["point"], step["next_point"]], path["params"][at : at + 2])
        assert_allclose([step["loss"], step["next_loss"]], path["loss"][at : at + 2], 1e-9, 1e-12)
        typed = ", ".join(map(repr, step["next_point"]))
        assert ask(steps.check_step, request | {"answer": typed})["verdict"] == "right"
    ask(steps.iterations, answer["request"] | {"count": 3})


def its_path_passes_a_review(body, answer):
    path = answer["trajectory"]
    for points in (path["params"], [[float(f"{x:.6g}") for x in point] for point in path["params"]]):
        reviewed = ask(steps.review, _without(answer["request"], "start") | {"path": points})
        assert reviewed["agrees"], reviewed["message"]
        if points is path["params"]:
            for name in ("loss", "grad_norm", "learning_rate", "accuracy", "holdout_loss"):
                given, own = (np.array(each[name], float) for each in (reviewed["trajectory"], path))
                assert_allclose(given, own, 1e-6, 1e-9, err_msg=name)


def torch_takes_its_path(body, answer):
    script = {}
    with contextlib.redirect_stdout(io.StringIO()):
        exec(ask(exports.export_pytorch, body)["content"], script)
    assert_allclose(script["path"][:13], answer["trajectory"]["params"][:13], 1e-5, 1e-6)


def its_cures_can_be_posted(body, answer):
    diagnosis = answer["diagnosis"]
    for cure in filter(None, [diagnosis["cure"], *diagnosis["alternatives"]]):
        try:
            cured = ask(runs.run, patched(answer["request"], cure["patch"]))
        except Exception as error:
            raise AssertionError(cure) from error
        assert cured["diagnosis"]["code"] not in ("diverged", "left_domain"), cure


def it_is_drawn_and_written(body, answer):
    path, problem = answer["trajectory"], _problem_of(answer)
    ask(pictures.surface, problem | {"paths": [path["params"]], "columns": 12, "rows": 12, "arrows": 3})
    comparison = _without(body, "method") | {"methods": [body["method"]]}
    for operation in (exports.export_csv, pictures.preview, runs.convergence):
        ask(operation, comparison)
    if answer["fit"]:
        ask(fits.overlaid_picture, problem | {"points": path["params"][-1:]})
        rows = {name: _FEATURES[name] for name in body["problem"]["features"]}
        ask(fits.predict, problem | {"params": path["params"][-1], "rows": rows})
