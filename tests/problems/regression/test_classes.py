"""Classifiers against scikit-learn: their solutions, scores, predictions, pictures and starts."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_digits, load_iris
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import confusion_matrix, hinge_loss
from sklearn.preprocessing import PolynomialFeatures
from sklearn.svm import SVC

import descentlab
from descentlab.operations.convergence.convergence import convergence
from descentlab.operations.explore.penalties.models import PenaltyPathRequest
from descentlab.operations.explore.penalties.paths import penalty_path
from descentlab.operations.explore.stationary.models import RegionRequest
from descentlab.operations.explore.stationary.stationary import stationary_points
from descentlab.operations.fits.picture_models import FitPictureRequest
from descentlab.operations.fits.pictures import fit_picture
from descentlab.operations.fits.prediction_models import PredictionRequest
from descentlab.operations.fits.predictions import predict
from descentlab.operations.runs.models import ComparisonRequest
from descentlab.tables.storing.samples import SAMPLES, sample_table
from tests.problems.regression.fitting import ask, build, category, coefficients, descend, spec

IRIS = load_iris()
SPECIES = IRIS.target_names[IRIS.target]
MEASURES = dict(zip("abcd", IRIS.data.T, strict=True))
LBFGS = {"optimizer": "lbfgs"}


def iris(**fields):
    return spec(MEASURES, category("y", SPECIES.tolist()), model="logistic", **fields)


def peer(x, y, l2):
    strength = 1 / (2 * l2 * len(y)) if l2 else np.inf
    return LogisticRegression(C=strength, solver="newton-cholesky", tol=1e-13).fit(x, y)


def sample(name):
    *features, target = (column.values for column in sample_table(name).columns.values())
    return np.column_stack(features), target


@pytest.mark.parametrize("optimizer", ["gd", "lbfgs", "newton"])
def test_softmax_reaches_scikit_learns_solution(optimizer):
    standard = (IRIS.data - IRIS.data.mean(0)) / IRIS.data.std(0)
    answer, fitted = descend(iris(l2=0.01), method={"optimizer": optimizer}), peer(standard, SPECIES, 0.01)
    assert_allclose(answer.final.params, np.c_[fitted.intercept_, fitted.coef_].ravel(), rtol=1e-6)
    assert answer.parameters[4:6] == ["d[setosa]", "intercept[versicolor]"]
    assert (answer.stopped_by, answer.diagnosis.code) == ("converged", "minimum")
    assert answer.fit.confusion == confusion_matrix(SPECIES, fitted.predict(standard)).tolist()


@pytest.mark.parametrize("optimizer", ["gd", "lbfgs", "newton"])
def test_without_a_penalty_the_coefficients_are_the_centred_ones_in_original_units(optimizer):
    answer = descend(SAMPLES["three_classes"].problem, method={"optimizer": optimizer})
    fitted = peer(*sample("three_classes"), 0)
    expected = np.c_[fitted.intercept_, fitted.coef_]
    assert_allclose([*answer.fit.coefficients.values()], (expected - expected.mean(0)).ravel(), rtol=1e-6)
    assert "softmax ignores" in answer.diagnosis.message and answer.fit.separable is False
    assert answer.fit.equations[0].text.startswith("z(species = bean) = ")


def test_fifty_classes_of_any_whole_numbers():
    random = np.random.default_rng(0)
    x, y = random.normal(size=(1000, 2)), 7 * (np.arange(1000) % 50) - 20
    answer = descend(
        spec({"a": x[:, 0], "b": x[:, 1], "y": y}, model="logistic", scaling="none"), method=LBFGS
    )
    assert answer.trajectory.loss[0] == pytest.approx(np.log(50), rel=1e-14)
    assert answer.fit.classes == sorted(set(y)) and answer.fit.accuracy == peer(x, y, 0).score(x, y)


def test_softmax_keeps_its_digits_when_sure_and_when_wrong():
    columns = {name: np.arange(300) % 3 == k for k, name in enumerate("abc")} | {"y": np.arange(300) % 3}
    problem = build(spec(columns, model="logistic", scaling="none", intercept=False))
    (right, wrong), gradients = problem.gradients(np.outer([100, -1000], np.eye(3)))
    assert right == pytest.approx(2 * np.exp(-100), rel=1e-13, abs=0)
    assert wrong == pytest.approx(1000 + np.log(2), rel=1e-15)
    assert gradients[:, 0] == pytest.approx([-2 * np.exp(-100) / 3, -1 / 3], rel=1e-13, abs=0)


@pytest.mark.parametrize(
    ("penalty", "method"),
    [
        *(
            ({}, {"optimizer": name})
            for name in ("gd", "nesterov", "lbfgs", "newton", "svrg", "coordinate_descent")
        ),
        ({}, {"variant": "minibatch"}),
        ({}, {"line_search": "backtracking"}),
        ({"l1": 0.01}, {"optimizer": "fista"}),
        ({"constraint": {"name": "ball", "radius": 1}}, {"line_search": "backtracking"}),
    ],
)
def test_accuracy_is_that_of_each_point_on_its_own_rows(penalty, method):
    asked = iris(holdout=0.3, scaling="none", **penalty)
    answer, selection = descend(asked, method=method, stop={"max_steps": 60}), build(asked).selection
    chosen = (answer.trajectory.params.reshape(-1, 3, 5) @ np.c_[np.ones(150), IRIS.data].T).argmax(axis=1)
    kept, held = selection.training.positions, selection.holdout.positions
    assert_allclose(answer.trajectory.accuracy, (chosen == IRIS.target)[:, kept].mean(axis=1))
    assert_allclose(answer.trajectory.holdout_accuracy, (chosen == IRIS.target)[:, held].mean(axis=1))
    assert answer.fit.holdout.confusion == confusion_matrix(IRIS.target[held], chosen[-1, held]).tolist()
    assert descend(SAMPLES["line"].problem).trajectory.accuracy is None


@pytest.mark.parametrize("loss", ["log_loss", "hinge"])
def test_accuracy_adds_up_over_segments_and_survives_thinning(loss):
    random = np.random.default_rng(0)
    x = random.normal(size=30_000)
    y = x + random.normal(size=len(x)) > 0.5
    asked = spec({"x": x, "y": y}, model="logistic", loss=loss, scaling="none")
    path = descend(asked, method={"learning_rate": 0.02}, stop={"max_steps": 300}, max_points=20).trajectory
    assert_allclose(path.accuracy, [np.mean((bias + slope * x > 0) == y) for bias, slope in path.params])


def test_one_separable_class_leaves_no_minimum_and_a_penalty_cures_that():
    answer = descend(iris(), method=LBFGS)
    assert (answer.diagnosis.code, answer.fit.separable) == ("unbounded", False)
    assert answer.diagnosis.cure.patch["problem"] == {"l2": 0.01}
    assert answer.fit.notes[0].startswith("Some classes can be told apart for certain")


def test_a_higher_degree_can_separate_what_a_plane_cannot():
    corners = {"a": [0, 0, 1, 1], "b": [0, 1, 0, 1], "y": [0, 1, 1, 0]}
    fits = [descend(spec(corners, model={"name": "logistic", "degree": degree})).fit for degree in (1, 2)]
    assert [(fit.separable, fit.accuracy) for fit in fits] == [(False, 0.5), (True, 1)]


def test_products_of_features_are_reported_in_original_units():
    x, y = sample("circles")
    x = x + np.array([3, -1])
    columns, products = (
        {"a": x[:, 0], "b": x[:, 1], "y": y},
        PolynomialFeatures(3, include_bias=False).fit_transform(x),
    )
    answer = descend(spec(columns, model={"name": "logistic", "degree": 3}), method={"optimizer": "newton"})
    assert answer.parameters == "intercept a b a^2 a*b b^2 a^3 a^2*b a*b^2 b^3".split()  # noqa: SIM905
    fitted = peer(products, y, 0)
    assert_allclose(coefficients(answer.fit), [*fitted.intercept_, *fitted.coef_[0]], rtol=1e-6)
    assert "·a^2·b" in answer.fit.equation.text
    exact = descend(spec(columns, model={"name": "polynomial", "degree": 3, "interactions": True})).fit.exact
    line = LinearRegression().fit(products, y)
    assert_allclose(coefficients(exact), [line.intercept_, *line.coef_], rtol=1e-8)


def test_a_category_is_multiplied_by_other_features_but_not_by_itself():
    model = {"name": "polynomial", "interactions": True}
    problem = build(
        spec({"x": range(6), "y": range(6)}, category("c", [*"pqrpqr"]), model=model, scaling="none")
    )
    assert problem.parameters == ("intercept", "x", "c=q", "c=r", "x^2", "x*c=q", "x*c=r")
    assert problem.design_rows[5, :-1].tolist() == [1, 5, 0, 1, 25, 0, 5]


def test_the_hinge_loss_finds_the_support_vector_machine_and_claims_no_probabilities():
    x, y = sample("two_classes")
    x = (x - x.mean(0)) / x.std(0)
    asked = spec({"a": x[:, 0], "b": x[:, 1], "y": y}, model="logistic", loss="hinge", l2=0.05)
    answer = descend(asked, method={"learning_rate": 0.3, "schedule": "cosine"}, stop={"max_steps": 20_000})
    machine = SVC(kernel="linear", C=1 / (2 * 0.05 * len(y)), tol=1e-10).fit(x, y)
    assert_allclose(answer.final.params[1:], machine.coef_[0], rtol=1e-4)
    least = hinge_loss(y, machine.decision_function(x)) + 0.05 * np.sum(machine.coef_**2)
    assert (answer.final.loss, answer.diagnosis.code) == (pytest.approx(least, rel=1e-7), "minimum")
    assert answer.fit.r2 is None and "σ" not in answer.fit.equation.text
    said = ask(
        predict, PredictionRequest, problem=asked, params=[0.25, 1, 0], rows={"a": [0, -1], "b": [0, 0]}
    )
    assert (said.predictions, said.probabilities) == ([1, 0], None)
    assert_allclose(said.scores, [0.25, -0.75])


def test_predictions_have_a_probability_for_each_class():
    asked, fitted = iris(l2=0.01, scaling="none"), peer(IRIS.data, SPECIES, 0.01)
    rows = {name: [*values[::50], None if name == "a" else 1] for name, values in MEASURES.items()}
    params = np.c_[fitted.intercept_, fitted.coef_].ravel().tolist()
    said = ask(predict, PredictionRequest, problem=asked, params=params, rows=rows)
    assert said.predictions == [*IRIS.target_names, None] and np.isnan(said.probabilities[3]).all()
    assert_allclose(said.probabilities[:3], fitted.predict_proba(IRIS.data[::50]), rtol=1e-12)


def test_regions_hold_the_likeliest_class_and_its_lead():
    fitted = peer(IRIS.data[:, 2:], IRIS.target, 0.01)
    points = [np.c_[fitted.intercept_, fitted.coef_].ravel().tolist()]
    picture = ask(
        fit_picture, FitPictureRequest, problem=iris(features=["c", "d"], scaling="none"), points=points
    )
    shares = fitted.predict_proba(np.stack(np.meshgrid(picture.x, picture.y), axis=-1).reshape(-1, 2))
    lead = shares.max(axis=1) - np.median(shares, axis=1)
    assert_allclose(picture.fits[0].regions.ravel(), shares.argmax(axis=1) + lead / 2, atol=1e-12)
    assert_array_equal(picture.rows.target.values, IRIS.target)
    picture = ask(fit_picture, FitPictureRequest, problem=iris(), points=[[0] * 15])
    assert (picture.kind, picture.fits[0].confusion) == ("confusion", [[50, 0, 0]] * 3)


def test_a_table_that_ends_in_species_is_classified_unless_the_model_cannot():
    table = MEASURES | {"species": SPECIES.tolist()}
    result = descentlab.run(data=table, l2=0.01)
    assert (result.request["problem"]["target"], result.request["problem"]["loss"]) == ("species", "log_loss")
    assert result.predict(IRIS.data[:2]).argmax(axis=1).tolist() == [0, 0]
    assert descentlab.run(data=table, model="linear").request["problem"]["target"] == "d"


def test_a_label_that_is_fitted_as_a_number_is_noted():
    def notes(y, **fields):
        return " ".join(descend(spec({"x": range(150), "y": y}, **fields), stop={"max_steps": 1}).fit.notes)

    assert "only 3 different whole numbers" in notes(IRIS.target)
    assert "whole numbers" not in notes(IRIS.target, model="logistic") + notes(IRIS.target / 2) + notes(
        range(150)
    )


def test_a_class_that_is_held_out_whole_is_noted():
    asked = spec({"x": range(6), "y": range(6)}, model="logistic", holdout=0.2)
    (held,) = build(asked).selection.holdout.positions
    assert f"class “{held}” is held out" in descend(asked, stop={"max_steps": 1}).fit.notes[0]


@pytest.mark.parametrize(
    ("init", "deviations"),
    [("zeros", [0, 0]), ("small", [0.01, 0.01]), ("xavier", [0.144, 0.218]), ("he", [0.177, 0.25])],
)
def test_a_64_32_10_network_learns_the_digits_from_any_start_but_zeros(init, deviations):
    digits, model = load_digits(), {"name": "network", "hidden": [32], "activation": "relu", "init": init}
    columns = {f"p{at}": pixel for at, pixel in enumerate(digits.data.T)} | {"y": digits.target}
    asked = spec(columns, model=model, loss="log_loss", holdout=0.2)
    answer = descend(asked, method={"optimizer": "adam", "learning_rate": 0.02}, stop={"max_steps": 40})
    biases, first, later_biases, second = np.split(answer.trajectory.params[0], [32, 2080, 2090])
    assert len(second) == 320 and not (biases.any() or later_biases.any())
    assert [first.std(), second.std()] == pytest.approx(deviations, rel=0.1)
    assert (answer.fit.holdout.accuracy > 0.93) == (init != "zeros")
    assert ("every weight began at 0" in answer.diagnosis.message) == (init == "zeros")


def test_random_weights_cure_a_start_of_zeros():
    answer = descend(
        SAMPLES["xor"].problem | {"model": {"name": "network", "init": "zeros"}}, stop={"max_steps": 50}
    )
    assert answer.diagnosis.code == "stalled" and any(answer.diagnosis.cure.patch["start"].values())


def test_a_model_of_many_parameters_keeps_fewer_points_unless_they_are_asked_for():
    asked = {"problem": iris() | {"model": {"name": "network", "hidden": [300]}}, "stop": {"max_steps": 1}}
    asked["method"] = {"learning_rate": 0.1}
    assert descend(**asked).request.max_points == 5_000_000 // (8 * 2403)
    assert descend(**asked, max_points=1000).request.max_points == 1000


def test_softmaxs_level_directions_set_no_rate_and_no_range_but_make_its_minimum_a_line():
    asked = SAMPLES["three_classes"].problem
    result = descentlab.run(asked, learning_rate=2)
    curvatures = np.linalg.eigvalsh(build(asked).hessian(result.params))
    assert_allclose(curvatures[:3], 0, atol=1e-15)
    (closing,) = ask(convergence, ComparisonRequest, problem=asked, methods=[{"learning_rate": 2}]).runs
    assert closing.condition_number == pytest.approx(curvatures[-1] / curvatures[3])
    assert closing.theory.rate == pytest.approx(1 - 2 * curvatures[3])
    assert ask(penalty_path, PenaltyPathRequest, problem=asked).strengths[0] > 1e-6
    points = ask(stationary_points, RegionRequest, problem=asked).points
    assert points and not any(point.isolated for point in points)
