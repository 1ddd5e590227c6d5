"""What a fit prints and predicts means what it seems to."""

import numpy as np
import pytest
import sympy

import descentlab
from descentlab.messages.errors import InputError
from descentlab.operations.context import Context
from descentlab.operations.fits.prediction_models import PredictionRequest
from descentlab.operations.fits.predictions import predict
from descentlab.tables.storing.store import DatasetStore

YEARS = np.arange(1990.0, 2025)
LEVELS = 350 + 1.5 * (YEARS - 1990) + 0.01 * (YEARS - 2000) ** 2 + np.sin(YEARS)
LINE = {"x": [0, 1, 2], "y": [1, 3, 5]}
DAYS = {"day": ["2024-01-01", "2024-01-02", "2024-01-04"], "y": [0, 1, 3]}


def by_hand(equation, x):
    text = equation.text.split(" = ")[1].translate(str.maketrans({"−": "-", "·": "*"}))
    formula = sympy.sympify(text, rational=True)
    return [float(formula.subs("x", int(value))) for value in x]


@pytest.mark.parametrize("degree", [1, 2, 3, 4, 5, 6, 9])
def test_a_polynomial_in_years_is_printed_so_that_it_reproduces_the_fit(degree):
    run = descentlab.run(data={"x": YEARS, "y": LEVELS}, model="polynomial", degree=degree, max_steps=50)
    exact = np.polynomial.Polynomial.fit(YEARS, LEVELS, degree)(YEARS)
    assert by_hand(run.fit.exact.equation, YEARS) == pytest.approx(exact, abs=0.02)
    assert by_hand(run.fit.equation, YEARS) == pytest.approx(run.predict(YEARS), abs=0.02)


def test_a_typed_model_is_printed_so_too():
    start = np.polynomial.Polynomial.fit(YEARS, LEVELS, 3).convert().coef
    run = descentlab.run("a + b x + c x^2 + d x^3", data={"x": YEARS, "y": LEVELS}, start=start, max_steps=0)
    assert by_hand(run.fit.equation, YEARS) == pytest.approx(np.polyval(start[::-1], YEARS), abs=0.02)


def test_an_ordinary_fit_keeps_six_digits_even_where_it_diverges():
    assert descentlab.run(dataset="houses").fit.equation.digits == 6
    assert descentlab.run(dataset="line", learning_rate=5, max_steps=20).fit.equation.digits == 6


def predicted(data, params, rows, model="linear", **reading):
    problem = {"data": data, "target": list(data)[-1], "scaling": "none", "model": model}
    request = PredictionRequest(problem=problem, params=params, rows=rows, **reading)
    return predict(request, Context(DatasetStore()))


def test_a_transformed_target_is_named_as_such():
    answer = predicted(LINE, [1, 2], {"x": [3]}, {"name": "formula", "formula": "log(y) = a + b x"})
    assert (answer.quantity, answer.predictions) == ("ln(y)", [7])


@pytest.mark.parametrize(
    ("cells", "decimal", "numbers"),
    [
        (["1,250"], ",", [1.25]),
        (["1,250"], ".", [1250]),
        (["1.250", 1.234], ",", [1250, 1.234]),
        (["2.5"], ",", [2.5]),
        (["1.250", "", None, "NA", "$3"], None, [1.25, None, None, None, 3]),
    ],
)
def test_typed_numbers_follow_the_tables_decimal_mark(cells, decimal, numbers):
    assert predicted(LINE, [0, 1], {"x": cells}, decimal=decimal).predictions == numbers


@pytest.mark.parametrize(
    ("data", "cells", "advice"),
    [
        (LINE, ["1,250"], "1250 or 1.25"),
        (LINE, ["1", "2", "3", "many"], "needs numbers"),
        (DAYS, ["2024"], "needs dates"),
        (DAYS, [2024], "needs dates"),
        (DAYS, [20240401], "needs dates"),
        (DAYS, ["5"], "needs dates"),
        (DAYS, ["03/01/2024"], "day or the month"),
    ],
)
def test_a_cell_that_could_be_misread_is_refused(data, cells, advice):
    with pytest.raises(InputError, match=advice):
        predicted(data, [0, 1], {next(iter(data)): cells})


def test_dates_follow_the_tables_order_and_a_number_counts_days():
    rows = {"day": ["03/01/2024", 19_733]}
    assert predicted(DAYS, [0, 1], rows, date_order="dmy").predictions == [19_725, 19_733]
    assert predicted(DAYS, [0, 1], {"day": ["20240103"]}).predictions == [19_725]


def test_a_date_is_answered_as_a_date():
    answer = predicted({"y": DAYS["y"], "day": DAYS["day"]}, [19_723, 1], {"y": [9.8, None, 1e30]})
    assert answer.dates == ["2024-01-11", None, None]


def test_a_label_may_be_typed_in_another_case():
    data = {"place": ["Harbour", "Hill", "Hill"], "y": [1, 2, 3]}
    assert predicted(data, [1, 5], {"place": ["HILL ", "harbour", ""]}).predictions == [6, 1, None]
