import numpy as np
import pytest

from descentlab import compare, run, sweep


def test_the_paths_lie_on_contours_that_are_not_transposed():
    runs = compare("(x-2)^2+10(y+1)^2", ["gd", "adam"], start=[-1, 1])
    figure = runs.plot()
    ground, *paths = figure.data[:3]
    row, column = np.unravel_index(np.argmin(ground.customdata), ground.customdata.shape)
    assert (ground.x[column], ground.y[row]) == pytest.approx((2, -1), abs=0.05)
    curves = list(figure.select_traces({"xaxis": "x2"}))
    for path, curve, each in zip(paths, curves, runs, strict=True):
        np.testing.assert_allclose(np.column_stack([path.x, path.y]), each.trajectory.params)
        np.testing.assert_array_equal(curve.y, each.trajectory.loss)
    assert figure.layout.yaxis.scaleanchor == "x"


@pytest.mark.parametrize(
    ("formula", "rate", "scale"), [("x^2", 0.1, "log"), ("x^2", 0.5, "linear"), ("x^2-1", 0.1, "linear")]
)
def test_the_loss_axis_never_drops_zero_or_negative_values(formula, rate, scale):
    assert run(formula, start=2, learning_rate=rate, max_steps=30).plot().layout.yaxis2.type == scale


def test_more_parameters_get_a_plane_or_a_chosen_slice():
    result = run(dataset="houses", holdout=0.2)
    assert result.plot(["area", "age"]).layout.yaxis.title.text == "age"
    figure = result.plot()
    assert figure.layout.xaxis.title.text not in result.parameters
    np.testing.assert_array_equal(figure.data[-1].y, result.trajectory.holdout_loss)


@pytest.mark.parametrize("settings", [{"learning_rate": 10}, {"max_steps": 0}])
def test_a_run_that_diverges_or_never_moves_is_drawn_around_its_start(settings):
    low, high = run("x^2+y^2+z^2", start=[1, 2, 3], **settings).plot(["x", "y"]).layout.xaxis.range
    assert -1e3 < low < 1 < high < 1e3


def test_a_sweep_is_drawn_with_its_first_axis_across():
    grid = sweep("x^2+y^2", {"start.x": (1, 2, 2), "start.y": (1, 3, 3)}, max_steps=0)
    assert grid.plot().data[0].z.tolist() == [[2, 5], [5, 8], [10, 13]]
    rates = sweep("x^2", {"learning_rate": (0.1, 1e3, 2, "log")}, start=1, max_steps=200)
    assert np.isnan(rates.plot("steps").data[0].y).tolist() == [False, True]


def fits_in(figure):
    return [trace for trace in figure.data if trace.xaxis == "x3" and trace.meta == "fit"]


def test_a_fit_is_drawn_through_its_data_and_plays():
    x, y = np.array([1.0, 2, 4, 7]), np.array([2.0, 3, 7, 9])
    runs = compare(data=(x, y), methods=["gd", "adam"], scaling="none", learning_rate=0.01, max_steps=200)
    assert not runs.plot().frames
    figure = runs.plot(play=True)
    [rows] = figure.select_traces({"meta": "rows"})
    assert (rows.x.tolist(), rows.y.tolist()) == (x.tolist(), y.tolist())
    steps = [int(frame.name) for frame in figure.frames]
    assert (steps[0], steps[-1], len(figure.layout.sliders[0].steps)) == (0, 200, len(steps))
    for step, frame in zip(steps, figure.frames, strict=True):
        moved = dict(zip(frame.traces, frame.data, strict=True))
        np.testing.assert_allclose(
            np.column_stack([moved[1].x, moved[1].y]), runs[0].trajectory.params[: step + 1]
        )
        for line in fits_in(frame):
            intercept, slope = runs[int(line.legendgroup)].trajectory.params[step]
            np.testing.assert_allclose(line.y, intercept + slope * line.x)
        assert [dot.y[0] for dot in frame.data[-2:]] == [each.trajectory.loss[step] for each in runs]
    assert [line.y.tolist() for line in fits_in(figure)] == [
        line.y.tolist() for line in fits_in(figure.frames[-1])
    ]
    assert len(fits_in(figure)) == 2


@pytest.mark.parametrize("classes", [2, 3])
def test_a_classifier_is_drawn_with_its_boundary_or_its_regions(classes):
    draw, labels = np.random.default_rng(0), np.arange(90) % classes
    points = draw.normal(size=(90, 3)) + np.array([[0, 0, 0], [3, 1, 0], [0, 4, 0]])[labels]
    result = run(data=(points[:, :2], labels), model="logistic", max_steps=50)
    [grid] = fits_in(result.plot())
    predicted = result.predict([[grid.x[70], grid.y[20]]])[0]
    assert grid.z[20, 70] == pytest.approx(predicted if classes == 2 else predicted.argmax(), abs=1e-6)

    result = run(data=(points, labels), model="logistic", max_steps=50)
    [drawn] = fits_in(result.plot())
    if classes == 2:
        np.testing.assert_allclose([drawn.x, drawn.y], [labels, result.predict(points)])
    else:
        assert (
            drawn.z[1].tolist()
            == np.bincount(result.predict(points[labels == 1]).argmax(axis=1), minlength=3).tolist()
        )


def test_a_sweep_whose_runs_all_reach_one_loss_draws_their_steps():
    rates = sweep("x^2 + 3y^2", {"learning_rate": (0.02, 0.2, 5)}, start=[1, 1])
    assert rates.plot().data[0].y.tolist() == rates.steps.tolist()
