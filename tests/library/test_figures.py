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
