"""Review accepts right code however it prints, and finds the first wrong step of the rest."""

import numpy as np
import pytest

from descentlab import review, run
from descentlab.methods.optimizers import OPTIMIZERS
from tests.operations.reviews.students import FORMS, RIGHT, WRONG, adam, descent, momentum, path_of

HIMMELBLAU = "(x^2 + y - 11)^2 + (x + y^2 - 7)^2"
BOWL = "x^2 + 10y^2"
X = np.column_stack([np.linspace(0.5, 4, 11), np.cos(np.arange(11))])
Y = 1 + X @ [0.8, -2] + np.sin(5 * X[:, 0]) / 3
STANDARD = (X - X.mean(axis=0)) / X.std(axis=0)


def himmelblau(w):
    a, b = w[0] ** 2 + w[1] - 11, w[0] + w[1] ** 2 - 7
    return np.array([4 * w[0] * a + 2 * b, 2 * a + 4 * w[1] * b])


def bowl(w):
    return w * np.array([2, 20], w.dtype)


def reviewed(code, settings, form, steps=60):
    kind, written = FORMS[form]
    path = path_of(code, himmelblau, np.array([1.2345678, -0.7654321], kind), 0.004, steps)
    return review(HIMMELBLAU, written(path), learning_rate=0.004, **settings)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("name", RIGHT)
def test_right_code_agrees(name, form):
    found = reviewed(*RIGHT[name], form, steps=200)
    assert (found.agrees, found.first_difference, found.slip, found.notes) == (True, None, None, [])


@pytest.mark.parametrize("form", ["float64", "float32", "six digits"])
@pytest.mark.parametrize("name", WRONG)
def test_a_bug_is_found_at_its_first_step_and_named(name, form):
    bug = WRONG[name]
    found = reviewed(bug.code, RIGHT[bug.meant][1], form, steps=20)
    assert (found.agrees, found.first_difference, found.slip) == (False, bug.step, bug.slip)
    assert bug.said in found.message


@pytest.mark.parametrize("form", ["float64", "float32"])
@pytest.mark.parametrize("rate", [None, 0.01])
@pytest.mark.parametrize(
    "name",
    [name for name, bug in WRONG.items() if bug.slip in ("no_bias_correction", "no_root", "wrong_sign")],
)
def test_a_slip_is_named_although_the_run_has_another_rate(name, rate, form):
    bug, (kind, written) = WRONG[name], FORMS[form]
    path = path_of(bug.code, bowl, np.array([2.5, -1.0], kind), 0.004, 20)
    found = review(BOWL, written(path), learning_rate=rate, **RIGHT[bug.meant][1])
    assert (found.agrees, found.slip, found.fits) == (False, bug.slip, None)
    assert "Its learning rate is 0.004, not " in found.message


@pytest.mark.parametrize("name", [name for name in OPTIMIZERS if name != "custom"])
def test_each_optimizers_own_run_agrees_rounded_or_not(name):
    settings = {"data": (X, Y), "optimizer": name}
    if name == "frank_wolfe":
        settings["constraint"] = {"name": "ball", "radius": 3}
    result = run(**settings, max_steps=30)
    path = result.trajectory.params
    for given in (path, path.round(4), path.astype(np.float32)):
        assert review(result.request, given).agrees
    path[1:, 1] += 0.01
    assert review(result.request, path).first_difference == 0


def test_a_slip_that_gives_only_the_first_step_is_not_named():
    path = path_of(descent, bowl, np.array([3.0, 1]), 0.02, 10)
    path[1] = [2.94, 0.8]
    found = review(BOWL, path, learning_rate=0.02)
    assert (found.first_difference, found.slip, found.fits) == (0, None, None)
    np.testing.assert_allclose([found.given, found.expected], [[2.94, 0.8], [2.88, 0.6]])


def test_a_late_fault_is_found_with_the_parameter_that_has_it():
    path = path_of(adam, bowl, np.array([3.0, 1]), 0.05, 60)
    path[41:, 1] += 2e-5
    found = review(BOWL, path, optimizer="adam", learning_rate=0.05)
    assert (found.first_difference, found.slip) == (40, None)
    assert "Look again at y;" in found.message


def test_an_error_too_small_for_any_one_step_adds_up():
    path = path_of(descent, bowl, np.array([3.0, 1]), 0.00102, 100).round(3)
    found = review(BOWL, path, learning_rate=0.001)
    assert found.first_difference > 1
    assert found.fits["learning_rate"] == 0.00102


def test_the_method_that_is_named_gives_the_path():
    path = path_of(momentum, bowl, np.array([3.0, 1]), 0.0125, 30)
    fits = review(BOWL, path.round(5), optimizer="adam", learning_rate=0.1).fits
    again = run({"problem": {"formula": BOWL}, "method": fits}, start=[3, 1], max_steps=30)
    np.testing.assert_allclose(again.trajectory.params, path, atol=1e-12)


def test_code_may_go_on_from_what_it_rounded():
    path = [np.array([3.0, 1])]
    for _ in range(400):
        path.append((path[-1] - 0.004 * bowl(path[-1])).round(2))
    assert review(BOWL, path, learning_rate=0.004).agrees


@pytest.mark.parametrize(
    ("path", "slip"),
    [
        ([3, 3, 3], "unchanged"),
        ([1, 0.9], "missing_two"),
        ([1, 1.2], "wrong_sign"),
        ([1, -1, 1], "rate_left_out"),
    ],
)
def test_short_numbers_are_no_excuse(path, slip):
    found = review("x^2", path, learning_rate=0.1)
    assert (found.first_difference, found.slip) == (0, slip)


def test_a_coarse_path_agrees_with_a_warning():
    found = review("x^2", [1, 0.8, 0.6, 0.5, 0.4, 0.3, 0.3], learning_rate=0.1)
    assert found.agrees
    assert "Print more digits" in found.notes[0]


@pytest.mark.parametrize("kind", [np.float32, np.float64])
def test_right_code_may_overflow(kind):
    found = review(BOWL, path_of(descent, bowl, np.array([3, 1], kind), 1.5, 300), learning_rate=1.5)
    assert found.agrees
    assert "stop being finite" in found.notes[0]
    assert np.isfinite(found.trajectory.loss).all()


def test_a_chaotic_path_agrees_in_single_precision():
    def gradient(w):
        return 4 * w**3 - 4 * w

    path = path_of(descent, gradient, np.array([0.3], np.float32), 0.38, 200)
    exact = run("(x^2 - 1)^2", start=path[0], learning_rate=0.38, max_steps=200).trajectory.params
    assert abs(exact - path).max() > 0.1
    assert review("(x^2 - 1)^2", path, learning_rate=0.38).agrees


def fitted(features=STANDARD, batch=11, total=np.mean, kind=np.float64, order=slice(None)):
    rows, y = np.column_stack([np.ones(11), features]).astype(kind)[order], Y.astype(kind)[order]
    path = [np.zeros(3, kind)]
    for _ in range(8):
        for first in range(0, 11, batch):
            some = slice(first, first + batch)
            errors = rows[some] @ path[-1] - y[some]
            path.append(path[-1] - 0.01 * total(2 * errors[:, None] * rows[some], axis=0))
    return np.array(path)


BATCHES = {"variant": "minibatch", "batch_size": 4}


@pytest.mark.parametrize("kind", [np.float32, np.float64])
@pytest.mark.parametrize(("batch", "settings"), [(11, {}), (4, BATCHES), (1, {"variant": "stochastic"})])
def test_a_table_is_taken_in_row_order(batch, settings, kind):
    path = fitted(batch=batch, kind=kind)
    found = review(path=path, data=(X, Y), learning_rate=0.01, **settings)
    assert found.agrees
    errors = path[:, :1] + path[:, 1:] @ STANDARD.T - Y
    np.testing.assert_allclose(found.trajectory.loss, (errors**2).mean(axis=1))
    np.testing.assert_allclose(run(found.request).trajectory.params, path, atol=1e-5)


@pytest.mark.parametrize(
    ("path", "settings", "slip", "said"),
    [
        (fitted(total=np.sum, batch=4), BATCHES, "sum_for_mean", "their mean"),
        (fitted(), {"loss": "sse"}, "mean_for_sum", "their sum"),
        (fitted(X), {}, "unscaled", "own numbers"),
        (fitted(), BATCHES, "all_rows", "all the rows"),
        (fitted()[:, [1, 2, 0]], {}, None, "intercept listed last"),
        (fitted()[:, ::-1], {}, "reversed", "intercept, x1, x2"),
        (fitted(batch=4), BATCHES | {"sampling": "shuffle"}, None, "rows taken in order"),
        (fitted(batch=4, order=np.arange(11) * 3 % 11), BATCHES, None, "a shuffle of your own"),
    ],
)
def test_mistakes_on_a_table(path, settings, slip, said):
    found = review(path=path, data=(X, Y), learning_rate=0.01, **settings)
    assert (found.first_difference, found.slip) == (0, slip)
    assert said in found.message


def test_a_runs_own_shuffle_agrees_too():
    settings = {"data": (X, Y), "learning_rate": 0.01, "seed": 3, **BATCHES}
    found = review(path=run(**settings, max_steps=20).trajectory.params, **settings)
    assert (found.agrees, found.request["method"]["sampling"]) == (True, "shuffle")


def test_a_schedule_lasts_as_long_as_the_path_unless_it_is_told():
    settings = {"schedule": "cosine", "learning_rate": 0.02}
    path = run(BOWL, start=[3, 1], max_steps=40, **settings).trajectory.params
    assert review(BOWL, path, **settings).agrees
    assert review(BOWL, path[:11], **settings).first_difference == 1
    assert review(BOWL, path[:11], max_steps=40, **settings).agrees


@pytest.mark.parametrize("seed", range(3))
def test_a_relu_network_agrees_although_rounding_moves_its_kinks(seed):
    settings = {
        "dataset": "moons",
        "model": "network",
        "activation": "relu",
        "variant": "minibatch",
        "seed": seed,
    }
    path = run(**settings, optimizer="adam", learning_rate=0.01, max_steps=100).trajectory.params.round(4)
    assert review(path=path, **settings, optimizer="adam", learning_rate=0.01).agrees
    assert review(path=path, **settings, optimizer="adam", learning_rate=0.02).fits["learning_rate"] == 0.01


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ({"clip": 1}, "without clipping"),
        ({"line_search": "exact"}, "without its line search"),
        ({"rule": "v = 0.9 v + g; w = w - eta v"}, "plain gradient descent"),
        ({"optimizer": "fista", "l1": 1}, "first differs"),
        ({"constraint": {"name": "box", "low": [2, 0], "high": [4, 4]}}, "first differs"),
    ],
)
def test_the_rest_of_a_method_and_of_a_problem_counts(settings, said):
    own = run(BOWL, start=[3, 1], learning_rate=0.03, max_steps=20, **settings)
    assert review(own.request, own.trajectory.params.round(4)).agrees
    assert said in review(own.request, path_of(descent, bowl, np.array([3.0, 1]), 0.03, 20)).message


def test_rounded_adam_may_look_like_steps_of_one_length():
    path = path_of(adam, bowl, np.array([2.34567, -1.23456]), 0.001, 5).round(4)
    np.testing.assert_allclose(abs(np.diff(path, axis=0)), 0.001)
    assert review(BOWL, path, optimizer="adam", learning_rate=0.001).agrees


def test_large_numbers_may_be_rounded_to_a_few_digits():
    path = path_of(descent, bowl, np.array([4321.0, 5678.0]), 0.17, 8)
    assert review(
        BOWL, [[float(f"{w:.3g}") for w in point] for point in 1e4 * path], learning_rate=0.17
    ).agrees
