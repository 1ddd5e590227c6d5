import numpy as np
import pytest

from descentlab.tables.inline import table_from_columns
from descentlab.tables.storing.samples import sample_entries, sample_table
from descentlab.tables.suggestions import suggest

ROWS = 40
RANDOM = np.random.default_rng(0)
A, B = RANDOM.normal(size=(2, ROWS))
DATES = np.datetime64("2024-01-01") + np.arange(ROWS)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("position", np.arange(ROWS)),
        ("c1", np.delete(np.arange(ROWS + 2), [3, 9])),
        ("c1", RANDOM.permutation(ROWS)),
        ("No.", np.arange(ROWS) * 3 + 100),
        ("PassengerId", RANDOM.integers(1000, 9999, ROWS)),
        ("customer_id", ["a", "b"] * 20),
        ("ones", np.ones(ROWS)),
        ("tenths", np.full(ROWS, 0.1)),
        ("same", ["a"] * ROWS),
        ("nothing", [None] * ROWS),
        ("sparse", [1.5, 2.5, *[None] * (ROWS - 2)]),
        ("remark", [f"note number {row}" for row in range(ROWS)]),
        ("train", ["T", "F"] * 20),
        ("day", DATES),
    ],
)
def test_columns_that_explain_nothing_are_left_out(name, values):
    assert suggest(table_from_columns({name: values, "a": A, "b": B})) == ("b", ("a",))
    assert suggest(table_from_columns({"a": A, "b": B, name: values})) == ("b", ("a",))


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("tiny", np.arange(ROWS) * 1e-12),
        ("year", np.arange(1980, 1980 + ROWS)),
        ("x", np.arange(ROWS)),
        ("humid", RANDOM.integers(0, 100, ROWS)),
        ("index", RANDOM.normal(size=ROWS)),
        ("colour", ["red", "green", "blue", "red"] * 10),
    ],
)
def test_real_features_stay(name, values):
    assert suggest(table_from_columns({name: values, "a": A, "b": B})).features == (name, "a")


@pytest.mark.parametrize("only", [np.arange(ROWS), DATES])
def test_a_count_or_a_date_serves_when_it_is_all_there_is(only):
    assert suggest(table_from_columns({"when": only, "b": B})) == ("b", ("when",))


def test_the_target():
    def target(**columns):
        return suggest(table_from_columns(columns)).target

    assert target(y=A, x=B) == "y"
    assert target(x=A, y=B, z=A * B) == "z"
    assert target(a=A, b=B, bought=["no", "yes"] * 20) == "bought"
    assert target(a=A, b=B, kind=["p", "q", "r", "s"] * 10) == "b"
    assert target(a=A, b=B, species=["p", "q", "r", "s"] * 10) == "species"
    assert target(label=["p", "q", "r", "s"] * 10, a=A, b=B) == "label"
    assert target(a=A, price=B, type=["p", "q", "r", "s"] * 10) == "price"
    assert target(a=[1, 2, 3], b=[2, 5, 4]) == "b"
    assert target(a=[1, 5, 3], b=[1, 2, 3]) == "b"
    assert target(a=[1, 5, 3], b=[2, 2, 2]) == "b"
    assert target(a=[1], b=[2]) == "b"
    assert target(kind=["p", "q", "r"]) is None


def test_a_code_a_year_or_a_place_is_seldom_what_people_predict():
    def target(**columns):
        return suggest(table_from_columns(columns)).target

    code, names = [1, 2, 3, 1] * 10, [f"model {row}" for row in range(ROWS)]
    assert target(a=A, b=B, origin=code, name=names) == "a"
    assert target(a=A, b=B, cluster=code) == "cluster"
    assert target(a=A, quality=code, name=names) == "quality"
    assert target(a=A, tip=B, guests=code) == "tip"
    assert target(price=A, demand=B) == "demand"
    assert target(a=A, b=B, year=np.arange(1980, 1980 + ROWS)) == "a"
    assert target(a=A, longitude=B, latitude=A * B) == "a"


def test_a_near_copy_is_left_out_but_a_close_relative_stays():
    def features(**columns):
        return suggest(table_from_columns({"a": A, **columns, "y": A * B})).features

    assert features(b=B, inches=(A / 2.54).round(3)) == ("a", "b")
    assert features(similar=A + 0.05 * B) == ("a", "similar")


def test_features_for_a_given_target():
    table = table_from_columns({"a": A, "b": B, "c": A * B})
    assert suggest(table, "a") == ("a", ("b", "c"))
    assert suggest(table) == ("c", ("a", "b"))


def test_a_sample_suggests_its_own_problem():
    for entry in sample_entries():
        table = sample_table(entry.id)
        assert (table.id, table.rows) == (entry.id, entry.rows)
        assert suggest(table) == (entry.problem["target"], tuple(entry.problem.get("features", ["x"])))
        assert "ynthetic" in entry.summary
