import gc
import io

import numpy as np
import polars as pl
import pytest

from descentlab import InputError, load, run
from descentlab.library import calls

GENERATOR = np.random.default_rng(0)
X = GENERATOR.normal(size=(50, 2)) * [1, 100]
Y = 3 + X @ [2, -0.05] + GENERATOR.normal(size=50)
COLUMNS = {"a": X[:, 0], "b": X[:, 1], "y": Y}
EXPECTED = np.linalg.lstsq(np.column_stack([np.ones(50), X]), Y)[0]
TEXT = "a,b,y\n" + "".join(f"{a!r},{b!r},{y!r}\n" for a, b, y in np.column_stack([X, Y]).tolist())


def pandas():
    return pytest.importorskip("pandas")


def solution(result):
    return [result.fit.intercept, *result.fit.coefficients.values()]


FORMS = {
    "arrays": lambda: (X, Y),
    "a column for y": lambda: (np.asfortranarray(X), Y[:, None]),
    "lists": lambda: (X.tolist(), Y.tolist()),
    "one array": lambda: np.column_stack([X, Y]),
    "records": lambda: np.rec.fromarrays(list(COLUMNS.values()), names=list(COLUMNS)),
    "dict": lambda: COLUMNS,
    "polars": lambda: pl.DataFrame(COLUMNS),
    "polars apart": lambda: (pl.DataFrame(COLUMNS).drop("y"), pl.Series("y", Y)),
    "pandas": lambda: pandas().DataFrame(COLUMNS),
    "pandas apart": lambda: (pandas().DataFrame(X), pandas().Series(Y)),
    "bytes": TEXT.encode,
    "open file": lambda: io.BytesIO(TEXT.encode()),
    "loaded": lambda: load((X, Y)),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_data_gives_the_least_squares_fit(form):
    assert solution(run(data=FORMS[form]())) == pytest.approx(EXPECTED, rel=1e-6)


def test_a_file_is_read_with_its_overrides_and_nothing_is_stored(tmp_path, monkeypatch):
    monkeypatch.setenv("DESCENTLAB_DATA_DIR", str(tmp_path / "data"))
    path = tmp_path / "table.csv"
    path.write_text("x;y\n1,000;2\n2,000;4\n3,500;7\n")
    assert run(data=path, decimal="comma").fit.coefficients == pytest.approx({"x": 2})
    assert run(data=str(path), decimal=".").fit.coefficients == pytest.approx({"x": 0.002})
    assert list(tmp_path.iterdir()) == [path]


def test_all_of_x_is_used_even_what_looks_like_row_numbers():
    rows = np.arange(1.0, 51)
    result = run(data=(np.column_stack([rows, X[:, 0]]), 2 * rows + X[:, 0]))
    assert result.fit.coefficients == pytest.approx({"x1": 2, "x2": 1})


def test_a_formula_with_data_is_the_model():
    x = np.linspace(0.2, 5, 20)
    result = run("a(1 - exp(-b x))", data=(x, 2 * (1 - np.exp(-0.7 * x))), optimizer="levenberg_marquardt")
    assert result.fit.values == pytest.approx({"a": 2, "b": 0.7})


def test_a_model_takes_its_parameters():
    x = np.linspace(-1, 2, 9)
    result = run(data=(x, 1 + 3 * x**2), model="polynomial", degree=2)
    assert solution(result) == pytest.approx([1, 0, 3], abs=1e-6)


def test_the_callers_arrays_are_neither_changed_nor_followed():
    x, y = np.array([0, 1, 2, np.inf]), np.array([1.0, 3, 5, 7])
    first = run(data=(x, y))
    assert x[3] == np.inf and x.flags.writeable
    y *= 2
    assert solution(run(data=(x, y))) == pytest.approx([2, 4])
    gc.collect()
    assert solution(run(first.request)) == pytest.approx([1, 2])


def test_masked_and_absent_cells_are_missing():
    masked = np.ma.masked_equal([0.0, 1, 2, -999], -999)
    for x in (masked, [0, 1, 2, None], pl.Series([0, 1, 2, None])):
        result = run(data=(x, [1, 3, 5, 100]))
        assert (result.fit.rows_dropped, solution(result)) == (1, pytest.approx([1, 2]))


def test_a_pandas_frame_keeps_its_kinds():
    pd = pandas()
    frame = pd.DataFrame(
        {
            "count": pd.array([1, None, 3, 4], "Int64"),
            "town": pd.Categorical(["a", "b", None, "a"]),
            "day": pd.to_datetime(["2020-01-01", "2020-01-03", None, "2020-01-09"]),
        }
    )
    columns = load(frame).summary.columns
    assert [(each.kind, each.missing) for each in columns] == [("number", 1), ("category", 1), ("date", 1)]


@pytest.mark.parametrize(
    ("data", "words"),
    [
        ("no such file.csv", "Can't read no such file.csv"),
        (3.5, "isn't a table"),
        ([[1, 2], [3]], "isn't a table"),
        (np.zeros((2, 2, 2)), "isn't a table"),
        ((X, X), "one column"),
        ({1: [1], "1": [2]}, "Two columns"),
    ],
)
def test_what_is_no_table_is_refused(data, words):
    with pytest.raises(InputError, match=words):
        run(data=data)


def test_names_stay_text_in_a_terminal_and_a_notebook():
    name = "<a href=x>%{y}</a>\x1b[2J"
    result = run(data={name: X[:, 0], "y": Y})
    assert "<a href=x>%{y}</a>" in repr(result) and "\x1b" not in repr(result)
    assert "<a" not in result._repr_html_() and "&lt;a href=x&gt;" in result._repr_html_()


def test_predictions_take_rows_in_any_form():
    result = run(data=COLUMNS)
    expected = EXPECTED[0] + X[:3] @ EXPECTED[1:]
    for rows in (X[:3], X[:3].tolist(), pl.DataFrame(COLUMNS)[:3, ::-1], {"b": X[:3, 1], "a": X[:3, 0]}):
        assert result.predict(rows) == pytest.approx(expected, rel=1e-6)
    for row in (X[0], {"a": X[0, 0], "b": X[0, 1]}):
        assert result.predict(row) == pytest.approx(expected[:1], rel=1e-6)
    assert np.isnan(result.predict([[1, None], [1, 2]])).tolist() == [True, False]
    with pytest.raises(InputError, match="2 features"):
        result.predict([[1, 2, 3]])
    with pytest.raises(InputError, match="Only a fit"):
        run("x^2").predict([1])


def test_a_classifier_predicts_the_probability_of_its_second_class():
    result = run(data=([0, 0, 0, 0, 1, 1, 1, 1], list("nnnynyyy")), model="logistic")
    assert result.fit.classes == ["n", "y"]
    assert result.predict([0, 1]) == pytest.approx([0.25, 0.75])


def test_a_run_on_arrays_names_its_table_as_load_does(tmp_path, monkeypatch):
    monkeypatch.setenv("DESCENTLAB_DATA_DIR", str(tmp_path))
    x = np.random.default_rng(7).normal(size=(6000, 2))
    y = x @ [1.0, -2.0]
    kept = x.copy(), y.copy()
    result = run(data=(x, y), max_steps=3)
    x[:], y[:] = 0, 0  # The id is worked out later, from the run's own copy.
    assert run(result.request).params.tolist() == result.params.tolist()
    result.link(store=True)
    [stored] = tmp_path.glob("*.table")
    loaded = load(kept)
    assert result.request["problem"]["dataset"] == stored.stem == loaded.summary.id
    assert result.to_json() == run(data=loaded, max_steps=3).to_json()


def test_runs_on_arrays_that_differ_in_one_cell_share_nothing():
    x, y = np.arange(100.0), np.arange(100.0)
    first = run(data=(x, y)).fit.exact.intercept
    y[0] = 1
    assert run(data=(x, y)).fit.exact.intercept - first == pytest.approx(0.01 + 49.5**2 / 83325)


@pytest.mark.parametrize("given", [lambda: (X[:21], Y[:21]), TEXT.encode], ids=["arrays", "file"])
@pytest.mark.parametrize("kept", [0, 1])
def test_a_request_outlives_other_results_on_equal_data(given, kept):
    results = [run(data=given(), max_steps=3) for _ in range(2)]
    requests = [result.request for result in results]
    del results[1 - kept]
    gc.collect()
    assert run(requests[kept]).loss == results[0].loss


def test_a_run_keeps_its_table_while_another_on_equal_data_comes_and_goes(monkeypatch):
    """As it may on another thread, between reading the arrays and starting the work."""
    validated = calls.validated

    def interrupted(*arguments):
        monkeypatch.undo()
        run(data=(X[:22], Y[:22]), max_steps=1)
        gc.collect()
        return validated(*arguments)

    monkeypatch.setattr(calls, "validated", interrupted)
    assert run(data=(X[:22], Y[:22]), max_steps=3).steps == 3


def test_a_formula_that_ends_in_pi_is_no_file_name():
    assert run("x^2 + np.pi", start=[1]).loss == pytest.approx(np.pi)
