"""From a table to a design: scaling, categories, missing values, holdout and refusals."""

import statistics
from xml.etree import ElementTree

import numpy as np
import pytest
from numpy.testing import assert_allclose

from descentlab.messages.errors import InputError
from descentlab.problems.regression.scaling import SCALINGS, spread_of
from descentlab.runtime.limits import limits
from descentlab.tables.table import make_column
from tests.problems.regression.fitting import build, category, coefficients, descend, exact_fit, spec

LINE = {"x": [1, 2, 6], "y": [2, 4, 12]}


@pytest.mark.parametrize(
    ("scaling", "shift", "scale"),
    [
        ("standardize", 3, (14 / 3) ** 0.5),
        ("standardize_sample", 3, 7**0.5),
        ("minmax", 1, 5),
        ("none", 0, 1),
    ],
)
def test_scalings_shift_only_with_an_intercept(scaling, shift, scale):
    x = np.array(LINE["x"])
    assert_allclose(
        build(spec(LINE, scaling=scaling)).design_rows, np.c_[[1, 1, 1], (x - shift) / scale, 2 * x]
    )
    assert_allclose(build(spec(LINE, scaling=scaling, intercept=False)).design_rows, np.c_[x / scale, 2 * x])


def test_defaults_converge_and_answer_in_original_units():
    answer = descend({"kind": "regression", "data": {"x": [1000, 2000, 3000], "y": [1, 2, 3]}})
    assert (answer.stopped_by, answer.parameters) == ("converged", ["intercept", "x"])
    assert answer.fit.coefficients == pytest.approx({"x": 0.001})
    assert answer.fit.exact.equation.text == "y = 0 + 0.001·x"
    problem = answer.request.problem
    assert (problem.target, problem.features, problem.loss) == ("y", ["x"], "mse")
    assert descend(problem.model_dump()).final.params.tolist() == answer.final.params.tolist()


def test_unscaled_it_diverges_and_scaling_is_offered():
    problem = spec({"x": [1000, 2000, 3000], "y": [1, 2, 3]}, scaling="none")
    diagnosis = descend(problem, method={"learning_rate": 0.01}).diagnosis
    assert diagnosis.code == "diverged"
    assert diagnosis.stability_limit == pytest.approx(2.14e-7, rel=2e-3)
    assert diagnosis.cure.patch["problem"]["scaling"] == "standardize"


def test_a_column_of_ones_is_not_suggested_and_does_no_harm():
    data = {"one": [1, 1, 1], "x": [-1, 0, 1], "y": [3, 10, 17]}
    assert_allclose(coefficients(descend({"kind": "regression", "data": data}).fit), [10, 7], rtol=1e-7)
    assert_allclose(coefficients(descend(spec(data)).fit), [10, 0, 7], rtol=1e-7)
    assert_allclose(coefficients(descend(spec(data, intercept=False)).fit), [0, 10, 7], rtol=1e-7)


@pytest.mark.parametrize("constant", [[0.1] * 3, [0.3, 0.1 + 0.2, 0.3], [0] * 3, [1e200] * 3])
def test_constant_is_not_a_matter_of_size(constant):
    fit = descend(spec({"flat": constant, "tiny": [1e-12, 2e-12, 3e-12], "y": [1, 2, 3]})).fit
    for found in (fit, fit.exact):
        assert found.coefficients == pytest.approx({"flat": 0, "tiny": 1e12}, abs=1e-9, rel=1e-7)
    assert sum("same value" in note for note in fit.notes) == 1


def test_without_an_intercept_the_line_goes_through_the_origin():
    answer = descend(spec({"x": [1, 2, 3], "y": [2, 4, 6]}, intercept=False))
    assert answer.parameters == ["x"]
    assert_allclose(coefficients(answer.fit), [0, 2], rtol=1e-7)


def test_three_points_are_the_textbook_quadratic_step_for_step():
    settings = {"start": [1, 1], "method": {"learning_rate": 0.1}, "stop": {"max_steps": 40}}
    fitted = descend(
        spec({"x": [0, 1, 1], "y": [0, 1, 2]}, loss="sse", scaling="none"), **settings
    ).trajectory
    typed = descend({"kind": "function", "formula": "2w1^2+3w0^2-6w1-6w0+4w1w0+5"}, **settings).trajectory
    assert fitted.loss[0] == 2
    assert_allclose(fitted.params, typed.params, atol=1e-14)
    assert_allclose(fitted.loss, typed.loss, atol=1e-14)


@pytest.mark.parametrize("size", [1e-300, 1e300])
def test_scaled_features_may_have_any_size(size):
    fit = descend(spec({"x": np.array([1, 2, 4]) * size, "y": [3, 5, 9]})).fit
    assert_allclose(coefficients(fit), [1, 2 / size], rtol=1e-6)


@pytest.mark.parametrize("scaling", SCALINGS)
def test_categories_become_indicators(scaling):
    colour = category("colour", ["red", "blue", "green", "red", "blue", "green", "unused"])
    columns = {"x": [0, 0, 0, 1, 2, 3, None], "y": [15, 10, 12, 17, 14, 18, 0]}
    fit = exact_fit(spec(columns, colour, scaling=scaling, model={"name": "polynomial", "degree": 2}))
    assert list(fit.coefficients) == ["x", "x^2", "colour=green", "colour=red"]
    assert_allclose(coefficients(fit.exact), [10, 2, 0, 2, 5], atol=1e-12)
    assert (fit.rows_used, fit.rows_dropped) == (6, 1)
    exact = exact_fit(spec(columns, colour, scaling=scaling, intercept=False)).exact
    assert exact.coefficients == pytest.approx(
        {"x": 2, "colour=blue": 10, "colour=green": 12, "colour=red": 15}
    )


def test_a_date_counts_in_days():
    fit = exact_fit(spec({"y": [1, 3, 9]}, make_column("day", "date", np.array([20_000.0, 20_001, 20_004]))))
    assert fit.exact.coefficients == pytest.approx({"day": 2})
    assert "days since" in fit.notes[0]


def test_only_used_columns_drop_rows():
    fit = exact_fit(spec({"x": [1, 2, None, 4], "z": [None] * 4, "y": [1, 2, 3, None]}, features=["x"]))
    assert (fit.rows_used, fit.rows_dropped) == (2, 2)


def test_parameter_names_are_distinct():
    problem = spec(
        {"intercept": [1, 2, 4], "x": [1, 0, 3], "x^2": [5, 1, 2], "y": [1, 2, 3]}, model="polynomial"
    )
    assert len(set(build(problem).parameters)) == 7


@pytest.mark.parametrize("model", ["linear", {"name": "formula", "formula": "a `<b>&`"}])
def test_column_names_stay_text_in_equations(model):
    fit = exact_fit(spec({"<b>&": [1, 2, 4], "</math>": [1, 2, 3]}, target="</math>", model=model))
    assert [name.text for name in ElementTree.fromstring(fit.equation.mathml).iter("mi")] == [
        "</math>",
        "<b>&",
    ]


@pytest.mark.parametrize("loss", ["mse", "sse", "mae"])
def test_held_out_rows_take_no_part_in_training_or_scaling(loss):
    x, y = np.random.default_rng(0).normal(size=(2, 200))
    problem = spec({"x": x, "y": y}, holdout=0.25, loss=loss, l2=0.5)
    kept = build(problem, seed=3).part.positions
    assert len(kept) == 150
    assert not np.array_equal(kept, build(problem, seed=4).part.positions)
    settings = {"stop": {"max_steps": 5}, "method": {"learning_rate": 1e-3}}
    answer = descend(problem, seed=3, **settings)
    alone = descend(spec({"x": x[kept], "y": y[kept]}, loss=loss, l2=0.5), **settings)
    assert_allclose(answer.trajectory.params, alone.trajectory.params, atol=1e-15)
    errors = np.delete(answer.fit.intercept + answer.fit.coefficients["x"] * x - y, kept)
    expected = {"mse": np.mean(errors**2), "sse": 150 * np.mean(errors**2), "mae": np.abs(errors).mean()}[
        loss
    ]
    assert answer.trajectory.holdout_loss[-1] == answer.fit.holdout.loss == pytest.approx(expected)
    assert (answer.fit.holdout.rows, answer.fit.holdout.rmse) == (
        50,
        pytest.approx(np.mean(errors**2) ** 0.5),
    )


def test_a_constant_target_has_no_r2():
    fit = descend(spec({"x": [1, 2, 3], "y": [0.1] * 3})).fit
    assert fit.r2 is None
    assert fit.intercept == pytest.approx(0.1)


def _formula(text):
    return {"name": "formula", "formula": text}


THREE = category("c", ["a", "b", "c"])
WORDS = make_column("words", "text", np.ones(3), text=b"abc")


@pytest.mark.parametrize(
    ("problem", "key", "field"),
    [
        ({}, "one_source", None),
        (spec(LINE, data=LINE), "one_source", None),
        (spec(LINE, target="Y"), "unknown_column", "target"),
        (spec(LINE, features=["x", "z"]), "unknown_column", "features"),
        (spec(LINE, features=["x", "x"]), "repeated_feature", "features"),
        (spec(LINE, features=["y"]), "target_as_feature", "features"),
        (spec(LINE, WORDS), "text_column", "features"),
        (spec(LINE, THREE, target="c", model="linear"), "needs_classifier", "target"),
        (spec(LINE, THREE, target="c", model="logistic", loss="hinge"), "hinge_needs_two", "loss"),
        (spec({"y": [1, 2]}, features=None), "no_suggested_features", "features"),
        (spec(LINE, features=[], intercept=False), "no_features", "features"),
        (spec(LINE, features=[], model="network"), "no_features", "features"),
        (spec({"x": [1, None], "y": [None, 2]}), "no_rows", None),
        (spec(LINE, holdout=0.9), "all_held_out", "holdout"),
        (spec({"x": range(51), "y": range(51)}, model="logistic"), "not_classes", "target"),
        (spec({"x": range(51)}, category("y", [*map(str, range(51))])), "many_levels", "target"),
        (spec({"x": [1, 2, 3], "y": [1, 2, 2.5]}, model="logistic"), "fractional_classes", "target"),
        (
            spec({f"{n}": [1, 2] for n in "abcdey"}, model={"name": "logistic", "degree": 30}),
            "too_many_columns",
            "features",
        ),
        (
            spec({n: range(50) for n in "aby"}, model={"name": "logistic", "degree": 10}),
            "softmax_size",
            "features",
        ),
        (spec(LINE, model="logistic", loss="mse"), "loss_for_model", "loss"),
        (spec(LINE, loss="log_loss"), "loss_for_model", "loss"),
        (spec(LINE, model={"name": "polynomial", "degree": 10**9}), "degree", "model"),
        (spec(LINE, model={"name": "network", "hidden": [10**30]}), "network_size", "model"),
        (spec(LINE, model={"name": "network", "hidden": [1] * 99}), "layers", "model"),
        (spec({"x": [1, 2], "y": [1, 1e200]}), "target_size", "target"),
        (spec({"x": [1, 2], "y": [0, 1e-200]}), "target_size", "target"),
        (
            spec({"x": [1, 1e100], "y": [1, 2]}, model="polynomial", scaling="none"),
            "unscaled_size",
            "scaling",
        ),
        (spec({"x": [-1.7e308, 1.7e308], "y": [1, 2]}, scaling="minmax"), "feature_size", "features"),
        (spec(LINE, model=_formula("a t + b")), "names_no_column", "model"),
        (spec(LINE, model=_formula("a x + y")), "target_as_feature", "model"),
        (spec(LINE, model=_formula("x = a y")), "other_target", "target"),
        (spec(LINE, THREE, model=_formula("a c")), "category_in_formula", "model"),
        (spec({"x": [1, 2], "y": [1, 0]}, model=_formula("log(y) = a x")), "undefined_target", "model"),
    ],
)
def test_refusals_name_their_field(problem, key, field):
    with pytest.raises(InputError) as raised:
        build(problem)
    assert raised.value.key == f"regression.{key}"
    assert raised.value.loc[:2] == (("problem", field) if field else ("problem",))
    assert "{" not in str(raised.value)


@pytest.mark.parametrize(
    ("limit", "key"), [("max_parameters", "too_many_columns"), ("max_design_numbers", "too_large")]
)
def test_limits_count_the_columns_once_spelt_out(monkeypatch, limit, key):
    monkeypatch.setattr(limits(), limit, 20)
    with pytest.raises(InputError) as raised:
        build(spec(LINE, model={"name": "polynomial", "degree": 23}))
    assert raised.value.key == f"regression.{key}"


@pytest.mark.parametrize("count", [1, 2, 7, 33, 5000])
@pytest.mark.parametrize(("size", "offset"), [(1, 0), (1, -1e9), (1e300, 0), (1e-310, 0), (3, 20)])
def test_a_columns_spread_is_that_of_exact_arithmetic(count, size, offset):
    values = np.random.default_rng(count).normal(size=count) * size + offset
    spread, listed = spread_of(values), values.tolist()
    assert (spread.rows, spread.low, spread.high) == (count, min(listed), max(listed))
    assert spread.mean == pytest.approx(statistics.mean(listed), rel=1e-15, abs=1e-15 * size + 1e-323)
    assert spread.deviation == pytest.approx(statistics.pstdev(listed), rel=1e-12, abs=1e-323)


def test_rows_are_the_same_in_every_block_and_chunk():
    random = np.random.default_rng(0)
    x, y = random.normal(size=(2, 90_001))
    x[::7] = np.nan
    labels = random.choice(["a", "b"], len(x))
    model = {"name": "polynomial", "degree": 3}
    problem = build(spec({"x": x, "y": y}, category("k", labels.tolist()), model=model, scaling="minmax"))
    kept = ~np.isnan(x)
    scaled = (x[kept] - np.nanmin(x)) / (np.nanmax(x) - np.nanmin(x))
    rows = np.column_stack([*(scaled**power for power in range(4)), labels[kept] == "b", y[kept]])
    np.testing.assert_allclose(problem.design_rows, rows, rtol=1e-15)
    np.testing.assert_allclose(problem.full_rows.T @ problem.full_rows, rows.T @ rows, rtol=1e-11)
