"""Numbers that stand for "missing", and leaving them out."""

import numpy as np
import pytest

import descentlab
from descentlab.tables.findings import far_values
from descentlab.tables.inline import table_from_columns
from tests.tables.files import cells, notes, read

MILD = list(range(10, 24))
GENERATOR = np.random.default_rng(0)


@pytest.mark.parametrize(
    ("values", "far"),
    [
        ([*MILD, -200, -200], [-200]),
        ([*MILD, *[-200] * 50], [-200]),
        ([*MILD, 99, 99, None], [99]),
        ([*MILD, -888, -888, -777, -777, 9999, 9999], [-888, -777, 9999]),
        ([1, 2, 3, 4, 5] * 9 + [99, 99], [99]),
        ([*GENERATOR.normal(1013, 8, 50_000), 0, 0], [0]),
        ([1, -999, 3], [-999]),
        ([0, 1] * 9 + [-9, -9], [-9]),
        ([0.001, 0.01, 0.1, 1, 10, 100] * 3, []),
        ([1, 10, 100] * 3, []),
        ([*MILD, -9999], [-9999]),
        ([*MILD, -200], []),
        ([*MILD, 26, 26], []),
        ([0] * 90 + [1, 1, 2, 2, 3, 3], []),
        ([0, 1] * 9, []),
        ([1, 2, 4, 8, 16, 32] * 3, []),
        ([-1100, -999, -950, -900, -700], []),
        (GENERATOR.lognormal(3, 1.2, 5_000).round(), []),
        ([None, None], []),
    ],
)
def test_far_values(values, far):
    assert far_values(table_from_columns({"v": values})).get("v", []) == far


def test_a_far_value_stays_a_number_and_is_noted():
    table = read("n,temp⏎" + "".join(f"{n},{value}⏎" for n, value in enumerate([-200, *MILD, -200])))
    assert cells(table)["temp"][0] == -200
    assert "-200 in “temp”" in notes(table)["far_value"]


def test_a_fit_leaves_a_value_out_of_the_named_column_only():
    data = {"temp": [*MILD, -200, -200], "y": [-20 * value for value in MILD] + [5, 6]}
    fit = descentlab.run(data=data, missing={"temp": [-200]}).fit
    assert (fit.rows_used, fit.rows_dropped) == (14, 2)
    assert fit.exact.coefficients["temp"] == pytest.approx(-20)
    assert descentlab.run(data=data).fit.rows_dropped == 0


@pytest.mark.parametrize("name", ["nowhere", "label"])
def test_only_a_column_of_numbers_has_such_values(name):
    with pytest.raises(ValueError, match=name):
        descentlab.run(data={"x": [1, 2, 4], "label": list("aba"), "y": [2, 3, 7]}, missing={name: [1]})
