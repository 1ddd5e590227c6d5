"""Predictions for rows that are given in original units."""

from collections.abc import Mapping

import numpy as np

from descentlab.compiled.arrays import Matrix, Vector
from descentlab.messages.errors import InputError, Location
from descentlab.problems.regression.classifying import probabilities
from descentlab.problems.regression.kernels.preparing import write_rows
from descentlab.problems.regression.regression import Regression
from descentlab.problems.regression.scaling import Spread
from descentlab.tables.cells.spellings import folded
from descentlab.tables.table import Column, Table

_CHUNK_NUMBERS = 250_000
_ROWS: Location = ("rows",)


def predict_values(
    problem: Regression, points: Matrix, values: Mapping[str, Vector], count: int, timed: bool = False
) -> Matrix:
    """As `Regression.predict` gives them, from features coded as in the problem's table."""
    width, outputs = problem.design.width, problem.selection.outputs
    step = max(1, _CHUNK_NUMBERS // width)
    results = np.empty((len(points), outputs, count) if outputs > 1 else (len(points), count))
    with np.errstate(over="ignore", invalid="ignore"):
        for first in range(0, count, step):
            if first and timed and not problem.watch.proceed(first / count):
                raise InputError("regression.too_many_predictions", _ROWS, fitting=first)
            part = {name: column[first : first + step] for name, column in values.items()}
            rows = np.empty((min(step, count - first), width))
            write_rows(problem.design.recipe(part.__getitem__, np.zeros(len(rows))), rows)
            results[..., first : first + step] = problem.predict(points, rows)
    return results


def predict_table(problem: Regression, w: Vector, table: Table) -> np.ndarray:
    """For each row a number, the hinge loss's score, a probability, or for softmax one for each class.

    NaN where a feature is missing or the model is undefined.
    """
    values = {}
    for name in problem.selection.features:
        if name not in table.columns:
            raise InputError("regression.feature_missing", _ROWS, column=name)
        values[name] = _recoded(problem, table.columns[name])
    predicted = predict_values(problem, w[None], values, table.rows, timed=True)[0]
    if problem.classifies and not problem.hinged:
        predicted = probabilities(problem, predicted)
    for column in (*values.values(), predicted):
        np.copyto(predicted, np.nan, where=~np.isfinite(column))
    return predicted.T


def _holds_years(column: Column, days: Spread) -> bool:
    """As a count of days, 2024 would be a day in 1975, and the month 202404 one in 2524."""
    values = column.values
    outside = (values < days.low) | (values > days.high)
    years = ((values >= 1800) & (values <= 2200)) | (values >= 180_001)
    years &= outside & (values % 1 == 0)
    return column.kind == "number" and bool(years.any())


def _recoded(problem: Regression, column: Column) -> Vector:
    kind, loc = problem.table.columns[column.name].kind, (*_ROWS, column.name)
    if kind == "date" and _holds_years(column, problem.selection.features[column.name][0].spread):
        raise InputError("regression.needs_date", loc, column=column.name)
    if column.missing == column.rows or (kind != "category" and column.kind in (kind, "number")):
        return column.values
    if kind != "category":
        raise InputError(f"regression.needs_{kind}", loc, column=column.name)
    known = {source.level: source.code for source in problem.selection.features[column.name]}
    cells, index = column.distinct()
    labels = [f"{cell:.15g}" if isinstance(cell, float) else cell for cell in cells]
    spelled = {folded(str(level)): str(level) for level in known}
    if len(spelled) == len(known):  # Case and spacing tell none of the table's labels apart.
        labels = [label and spelled.get(folded(label), label) for label in labels]
    for label in labels:
        if label is not None and label not in known:
            shown = ", ".join(f"“{level}”" for level in list(known)[:12]) + ", …" * (len(known) > 12)
            raise InputError(
                "regression.unknown_level", loc, column=column.name, level=label[:100], known=shown
            )
    return np.array([known.get(label) for label in labels], float)[index]
