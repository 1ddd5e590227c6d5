"""Predictions for new rows."""

import math
from collections.abc import Sequence

import numpy as np

from descentlab.compiled.arrays import Vector
from descentlab.messages.errors import InputError, Location
from descentlab.operations.context import Context
from descentlab.operations.fits.prediction_models import FittedRequest, PredictionAnswer, PredictionRequest
from descentlab.problems.regression.equation import predicted_side
from descentlab.problems.regression.predicting import predict_table
from descentlab.problems.regression.problem import build_regression
from descentlab.problems.regression.regression import Regression
from descentlab.runtime.limits import limits
from descentlab.tables.inline import table_from_columns
from descentlab.tables.table import Column, iso_dates, make_column, make_table

_NUMBER_CHARACTERS = 20
_MINUTES_A_DAY = 1_440
_FURTHEST_DAY = 700_000  # From 1970, nearly back to the year 1.


def fitted_problem(request: FittedRequest, context: Context) -> Regression:
    return build_regression(request.problem, request.seed, context.store, context.watch)


def checked_point(problem: Regression, point: Sequence[float], loc: Location) -> Vector:
    if len(point) != len(problem.parameters):
        raise InputError("regression.params_length", loc, given=len(point), count=len(problem.parameters))
    return np.array(point, float)


def _like(known: Column, given: Column, request: PredictionRequest) -> Column:
    """New cells as the table's column would have them. Alone, the label 2020-01 would pass for a date."""
    name, cells = known.name, request.rows[known.name]
    texts = [cell.strip() or None if isinstance(cell, str) else None for cell in cells]
    if not any(texts):
        return given
    if known.kind == "category":
        if not all(cell is None or isinstance(cell, str) for cell in cells):
            return given
        codes = {level: code for code, level in enumerate(sorted(set(filter(None, texts))))}
        return make_column(
            name, "category", np.array([codes.get(text or "") for text in texts], float), codes
        )
    from descentlab.tables.cells.kinds import column_as  # Numbers alone never pay for importing polars.

    values = column_as(known.kind, name, texts, request.decimal, request.date_order)
    numbers = np.array([None if isinstance(cell, str) else cell for cell in cells], float)
    return make_column(name, known.kind, np.where(np.isnan(numbers), values, numbers))


def _dates(days: Vector, target: Column) -> list[str | None]:
    """With a time of day only if the table's dates have one."""
    timed = bool((target.values % 1 > 0).any())
    steps = _MINUTES_A_DAY if timed else 1
    known = np.abs(days) < _FURTHEST_DAY
    written = iter(iso_dates(np.rint(days[known] * steps) / steps))
    return [next(written) if is_known else None for is_known in known]


def predict(request: PredictionRequest, context: Context) -> PredictionAnswer:
    """What a fitted model predicts for new rows, which are given and answered in original units."""
    problem = fitted_problem(request, context)
    w = checked_point(problem, request.params, ("params",))
    columns = dict(table_from_columns(request.rows, ("rows",), watch=context.watch).columns)
    for name in columns.keys() & problem.selection.features.keys():
        columns[name] = _like(problem.table.columns[name], columns[name], request)
    rows = make_table(list(columns.values()))
    if rows.rows > (fitting := limits().max_answer_numbers // problem.selection.outputs):
        raise InputError("regression.too_many_probabilities", ("rows",), fitting=fitting)
    predicted = predict_table(problem, w, rows)
    classes, target = problem.selection.classes, problem.table.columns[problem.selection.target.column]
    if not (problem.classifies and classes):
        dated = target.kind == "date" and not problem.selection.target.transform
        return PredictionAnswer(
            quantity=predicted_side(problem.design)[0],
            predictions=[None if math.isnan(value) else value for value in predicted.tolist()],
            dates=_dates(predicted, target) if dated else None,
        )
    fitting = _NUMBER_CHARACTERS * limits().max_answer_numbers // max(len(str(label)) for label in classes)
    if len(predicted) > fitting:
        raise InputError("regression.labels_too_long", ("rows",), fitting=fitting)
    chosen = predicted.argmax(axis=1) if predicted.ndim > 1 else predicted > (0.0 if problem.hinged else 0.5)
    unknown = np.isnan(predicted).reshape(len(predicted), problem.selection.outputs).any(axis=1)
    return PredictionAnswer(
        quantity=target.name,
        predictions=[None if gap else classes[at] for at, gap in zip(chosen.tolist(), unknown, strict=True)],
        classes=list(classes),
        probabilities=None if problem.hinged else predicted,
        scores=predicted if problem.hinged else None,
    )
