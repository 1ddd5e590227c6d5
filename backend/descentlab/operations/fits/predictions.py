"""Predictions for new rows."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from descentlab.compiled.arrays import Vector
from descentlab.messages.errors import InputError, Location
from descentlab.operations.context import Context
from descentlab.operations.fits.prediction_models import FittedRequest, PredictionAnswer, PredictionRequest
from descentlab.problems.regression.predicting import predict_table
from descentlab.problems.regression.problem import build_regression
from descentlab.problems.regression.regression import Regression
from descentlab.runtime.limits import limits
from descentlab.tables.inline import table_from_columns
from descentlab.tables.table import Column, make_column, make_table

_NUMBER_CHARACTERS = 20


def fitted_problem(request: FittedRequest, context: Context) -> Regression:
    return build_regression(request.problem, request.seed, context.store, context.watch)


def checked_point(problem: Regression, point: Sequence[float], loc: Location) -> Vector:
    if len(point) != len(problem.parameters):
        raise InputError("regression.params_length", loc, given=len(point), count=len(problem.parameters))
    return np.array(point, float)


def _as_written(name: str, cells: list[Any]) -> Column:
    """A category's labels are taken as they stand: alone, one such as 2020-01 would pass for a date."""
    levels = sorted({cell for cell in cells if cell})
    codes = {level: code for code, level in enumerate(levels)}
    return make_column(name, "category", np.array([codes.get(cell) for cell in cells], float), levels)


def predict(request: PredictionRequest, context: Context) -> PredictionAnswer:
    """What a fitted model predicts for new rows, which are given and answered in original units."""
    problem = fitted_problem(request, context)
    w = checked_point(problem, request.params, ("params",))
    columns = dict(table_from_columns(request.rows, ("rows",), watch=context.watch).columns)
    for name, sources in problem.selection.features.items():
        cells = request.rows.get(name)
        if (
            cells
            and sources[0].code is not None
            and all(cell is None or isinstance(cell, str) for cell in cells)
        ):
            columns[name] = _as_written(name, cells)
    predicted = predict_table(problem, w, make_table(list(columns.values())))
    values = [None if math.isnan(value) else value for value in predicted.tolist()]
    classes = problem.selection.classes
    if not (problem.classifies and classes):
        return PredictionAnswer(predictions=values, classes=None, probabilities=None)
    fitting = _NUMBER_CHARACTERS * limits().max_answer_numbers // max(len(str(label)) for label in classes)
    if len(values) > fitting:
        raise InputError("regression.labels_too_long", ("rows",), fitting=fitting)
    likelier = [None if value is None else classes[value > 0.5] for value in values]
    return PredictionAnswer(predictions=likelier, classes=list(classes), probabilities=predicted)
