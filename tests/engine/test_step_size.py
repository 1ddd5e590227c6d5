import csv
import io

import numpy as np
import pytest
from scipy.optimize import rosen_der

import descentlab
from tests.descents import descend

BOWL = "(x1^2+10x2^2)/2"


@pytest.mark.parametrize("rate", [None, 1e-3, 7])
def test_the_exact_search_takes_two_elevenths_whatever_the_rate(rate):
    path = descend(BOWL, [10, 1], 5, rate=rate, line_search="exact").trajectory
    np.testing.assert_allclose(path.step_size, [2 / 11] * 5 + [np.nan], rtol=1e-10)


@pytest.mark.parametrize("search", ["backtracking", "wolfe", "exact"])
def test_it_is_what_multiplied_the_gradient_also_in_a_thinned_path(search):
    method = {"rate": 0.5, "line_search": search, "schedule": {"name": "time", "decay": 0.1}}
    whole, thinned = (
        descend("(1-x)^2 + 100(y-x^2)^2", [-1.2, 1], 700, max_points=points, **method).trajectory
        for points in (1000, 40)
    )
    moves = -whole.step_size[:-1, None] * [rosen_der(w) for w in whole.params[:-1]]
    np.testing.assert_allclose(np.diff(whole.params, axis=0), moves, rtol=1e-6, atol=1e-13)
    np.testing.assert_array_equal(thinned.step_size, whole.step_size[thinned.step])


@pytest.mark.parametrize("stop", [0, 50, {"converged": True}])
def test_only_the_last_point_has_none_however_the_run_ends(stop):
    sizes = descend("x^2", [3], stop, rate=1, line_search="backtracking").trajectory.step_size
    np.testing.assert_array_equal(sizes, [0.5, np.nan] if stop else [np.nan])


def test_runs_without_a_search_have_none_and_leave_gaps_in_a_table():
    methods = [{"learning_rate": 0.1}, {"line_search": "exact"}]
    both = descentlab.compare(BOWL, methods, start=[10, 1], max_steps=1)
    assert both[0].trajectory.step_size is None
    assert "step_size" not in both[0].to_csv()
    plain, plain_end, searched, end = (row["step_size"] for row in csv.DictReader(io.StringIO(both.to_csv())))
    assert (plain, plain_end, float(searched), end) == ("", "", pytest.approx(2 / 11), "")
