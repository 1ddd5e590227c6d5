from datetime import date

import numpy as np
import pytest

from descentlab.messages.errors import InputError
from descentlab.tables.inline import table_from_columns
from tests.tables.files import cells, read


def test_columns_give_the_same_table_as_a_file():
    table = table_from_columns(
        {
            "n": [1, None, 2.5],
            "k": ["b", "a", None],
            "d": ["2024-01-02", "", date(2024, 1, 3)],
            "m": ["1", "?", 3],
        }
    )
    assert table.id == read("n,k,d,m⏎1,b,2024-01-02,1⏎,a,,?⏎2.5,,2024-01-03,3").id
    assert [column.kind for column in table.columns.values()] == ["number", "category", "date", "number"]


def test_arrays_of_every_type():
    grid = np.array([[1.0, 0], [np.inf, 0]])
    table = table_from_columns(
        {
            "strided": grid[:, 0],
            "whole": np.array([1, 2], np.int8),
            "masked": np.ma.masked_array([1, 2], [True, False]),
            "flag": np.array([True, False]),
            "day": np.array(["1970-01-03", "NaT"], "datetime64[D]"),
            "wait": np.array([90, 1], "timedelta64[m]"),
        }
    )
    assert cells(table) == {
        "strided": [1, None],
        "whole": [1, 2],
        "masked": [None, 2],
        "flag": ["True", "False"],
        "day": ["1970-01-03", None],
        "wait": [5400, 60],
    }


def test_the_callers_array_is_neither_changed_nor_shared():
    values = np.array([1, np.inf])
    table = table_from_columns({"x": values})
    values[0] = 5
    assert (table.columns["x"].values[0], values[1]) == (1, np.inf)


def test_the_id_follows_names_order_and_values():
    tables = [{"x": [1], "y": [2]}, {"y": [2], "x": [1]}, {"x": [1], "z": [2]}, {"x": [1], "y": [2 + 1e-15]}]
    assert len({table_from_columns(columns).id for columns in tables}) == 4


@pytest.mark.parametrize(
    ("columns", "key"),
    [
        ({}, "no_data"),
        ({"x": []}, "no_data"),
        ({"x": [1], "y": [1, 2]}, "unequal_columns"),
        ({"x": [[1], [2]]}, "not_a_column"),
        ({"x": np.zeros((2, 2))}, "not_a_column"),
        ({"x": [1j]}, "not_a_column"),
        ({"x": [10**400]}, "not_a_column"),
        ({"x": 3}, "not_a_column"),
        ({1: [1], "1": [2]}, "repeated_names"),
        ({"x": ["\ud800"]}, "not_unicode"),
        ({"\ud800": [1]}, "not_unicode"),
    ],
)
def test_bad_columns_are_refused(columns, key):
    with pytest.raises(InputError) as caught:
        table_from_columns(columns)
    assert (caught.value.key, caught.value.loc) == (f"tables.{key}", ("problem", "data"))
    assert str(caught.value)
