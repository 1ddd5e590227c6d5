"""A preview's lines lie within a pixel of the full answer's, on whatever axis they are drawn."""

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from descentlab.messages.errors import InputError
from descentlab.operations.fits.pictures import fit_picture
from descentlab.operations.previews.previews import preview
from descentlab.operations.previews.series import on_any_axis, on_linear_axis, within_frame
from descentlab.operations.runs import runs
from descentlab.schema.modelling import to_json
from tests.operations.explore.asking import BATCHES, LINE, WAVE, ask

PIXELS = 200
ANY_FLOAT = st.floats(allow_nan=False, allow_infinity=False)
METHODS = [{"optimizer": name} for name in ("gd", "momentum", "rmsprop", "adam")]
AXES = [{"direction": direction, "low": -5, "high": 5, "pixels": 600} for direction in ([1, 0], [0.6, 0.8])]


def values_of(series):
    series = json.loads(to_json(series))
    corners, levels = np.cumsum(series["gaps"]), np.cumsum(series["moves"])
    if not len(corners):
        return np.zeros(0)
    heights = series["unit"] * np.interp(np.arange(corners[-1] + 1), corners, levels)
    return series["origin"] + series["scale"] * np.sinh(heights)


def assert_within_a_pixel(drawn, exact):
    assert len(drawn) == len(exact)
    assert np.abs(drawn - exact).max() <= np.ptp(exact) / PIXELS + 1e-11 * np.abs(exact).max()


@pytest.mark.parametrize(
    ("problem", "methods", "steps"),
    [
        ("himmelblau", METHODS, 500),
        ("rosenbrock", METHODS, 30_000),
        ("x^2 + 10y^2 + 1e6", METHODS, 100),
        (LINE | {"holdout": 0.2}, [BATCHES, {"line_search": "wolfe"}, {"schedule": "cosine"}], 300),
    ],
)
def test_it_draws_the_runs_of_the_comparison(problem, methods, steps):
    asked = {"methods": methods, "stop": {"max_steps": steps}, "start": [-1.2, 1]}
    charted = ["loss", "holdout_loss", "grad_norm", "learning_rate", "step_size", "rows_seen"]
    drawn = {"axes": AXES, "quantities": charted, "pixels": PIXELS, "parameters": {"run": 1, "count": 12}}
    full, rough = ask(runs.compare, problem, **asked), ask(preview, problem, **asked, **drawn)
    for index, (run, lines) in enumerate(zip(full["runs"], rough["runs"], strict=True)):
        trajectory, params = run["trajectory"], np.array(run["trajectory"]["params"])
        assert (lines["method"], lines["stop"]) == (run["request"]["method"], run["request"]["stop"])
        assert np.cumsum([0, *(lines["strides"] or [1] * lines["steps"])]).tolist() == trajectory["step"]
        for axis, series in zip(AXES, lines["axes"], strict=True):
            assert np.abs(values_of(series) - params @ axis["direction"]).max() < 10 / 600
        assert lines["quantities"].keys() == {name for name in charted if trajectory[name]}
        for name, series in lines["quantities"].items():
            exact = np.array([value for value in trajectory[name] if value is not None], float)
            assert_within_a_pixel(values_of(series), exact)
            if exact.min() > 0:
                assert_within_a_pixel(np.log(values_of(series)) + 1e3, np.log(exact) + 1e3)
        assert len(lines["parameters"]) == (2 if index == 1 else 0)
        for series, exact in zip(lines["parameters"], params.T, strict=False):
            assert_within_a_pixel(values_of(series), exact)


def test_it_asks_for_no_verdict_but_tells_which_runs_escape(monkeypatch):
    monkeypatch.delattr(runs, "diagnose")
    methods = [{"learning_rate": rate} for rate in (0.1, 1.05, 50)]
    rough = ask(preview, "x^2", methods=methods, start=[3], stop={"max_steps": 400}, cursor=1)["runs"]
    assert [run["escaped"] for run in rough] == [False, True, True]
    assert [run["slope"] for run in rough] == pytest.approx([2 * 2.4, 2 * -3.3, 2 * -297])


@pytest.mark.parametrize(("residuals", "field"), [(False, "curve"), (True, "predicted")])
def test_the_fit_is_that_of_the_picture_at_the_cursor(residuals, field):
    asked = {"methods": METHODS[:2], "stop": {"max_steps": 50}}
    points = [run["trajectory"]["params"][7] for run in ask(runs.compare, WAVE, **asked)["runs"]]
    fits = ask(fit_picture, WAVE, points=points, residuals=residuals)["fits"]
    drawn = {"picture": {"residuals": residuals}, "cursor": 7, "selected": 1, "pixels": PIXELS}
    first, second = ask(preview, WAVE, **asked, **drawn)["runs"]
    assert_within_a_pixel(values_of(second["fit"]), np.array(fits[1][field]))
    assert (first["fit"] is None) == residuals


@pytest.mark.parametrize("fault", [{"direction": [1]}, {"high": -5}, {"low": -1e308, "high": 1e308}])
def test_an_axis_that_cannot_be_drawn_is_refused(fault):
    with pytest.raises(InputError, match="direction of 2 numbers"):
        ask(preview, "himmelblau", methods=[{}], axes=[AXES[0] | fault])


@given(st.lists(ANY_FLOAT.filter(lambda value: abs(value) < 1e307), min_size=1, max_size=40))
def test_any_numbers_come_back_within_a_pixel(values):
    exact = np.array(values)
    if np.abs(exact).max() > 1e-290:  # Below, a float has too few digits for its own pixel.
        for series in (on_any_axis(exact, PIXELS), on_linear_axis(exact, PIXELS)):
            assert_within_a_pixel(values_of(series), exact)
    framed, inside = values_of(within_frame(exact, -3, 7, PIXELS)), np.abs(exact - 2) <= 5
    assert (np.abs(framed - exact)[inside] <= 10 / PIXELS).all()
    assert (np.abs(framed[~inside] - 2) > 4.9).all()


def test_zero_stays_apart_from_what_is_small_and_a_series_ends_where_it_overflows():
    drawn = values_of(on_any_axis(np.array([1e5, 1, 1e-200, 0, 0, 1e-200, np.inf, 3]), PIXELS))
    assert np.sign(drawn).tolist() == [1, 1, 1, 0, 0, 1]
