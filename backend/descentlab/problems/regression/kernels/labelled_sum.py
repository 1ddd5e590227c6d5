"""ŷ = row·w where the row holds a label in place of a category's indicators, as `labels.py` describes."""

from typing import Any

import numpy as np

from descentlab.compiled.arrays import Integers, Vector
from descentlab.compiled.kernels import Callback, inlined, routine
from descentlab.compiled.numerics.dense import View, add_rows, at, dot_rows, fill_floats, view_at
from descentlab.compiled.numerics.packs import FLOAT, address_of, read
from descentlab.compiled.numerics.vectors import add_scaled, fill
from descentlab.compiled.structs import Struct
from descentlab.problems.objective import HESSIAN, Probe
from descentlab.problems.regression.kernels.passes import run_pass
from descentlab.problems.regression.kernels.task import Task


class LabelledSum(Struct):
    task: Task
    places: Integers  # The parameter of each column before the label.
    centres: Vector
    others: Vector  # Room for a number for each of `places`.
    shared: Vector  # Room for one number, which the centres give or get.
    crossed: Vector  # Room for what the Hessian owes to the centres.


@inlined
def _label(model: LabelledSum, rows: View, row: int) -> tuple[float, float, Any]:
    """The row's size, height and place."""
    here = at(rows, row, len(model.places))
    return read(here), read(here + FLOAT), np.int64(read(here + 2 * FLOAT))


@inlined
def _centres(model: LabelledSum) -> View:
    return view_at(address_of(model.centres), 0)


@routine
def _predict(model: LabelledSum, probe: Probe, rows: View, count: int, _want: int, _first: int) -> None:
    w, predictions = probe.w, model.task.predictions
    for column in range(len(model.places)):
        model.others[column] = w[model.places[column], 0]
    dot_rows(address_of(predictions), -0.0, rows, address_of(model.others), count, len(model.places))
    dot_rows(address_of(model.shared), -0.0, _centres(model), address_of(w), 1, len(w))
    centre = model.shared[0]
    for row in range(count):
        size, height, place = _label(model, rows, row)
        predictions[row] += height * w[place, 0] - size * centre


@routine
def _add_gradient(model: LabelledSum, probe: Probe, rows: View, count: int, first: int) -> None:
    gradient, slopes, others = probe.gradient, model.task.slopes, address_of(model.others)
    if first == 0:
        fill_floats(address_of(gradient), len(gradient), 0.0)
    fill(model.others, 0.0)
    add_rows(others, others, address_of(slopes), FLOAT, rows, count, len(model.places))
    for column in range(len(model.places)):
        gradient[model.places[column], 0] += model.others[column]
    total = 0.0
    for row in range(count):
        size, height, place = _label(model, rows, row)
        gradient[place, 0] += slopes[row] * height
        total += slopes[row] * size
    model.shared[0], out = -total, address_of(gradient)
    add_rows(out, out, address_of(model.shared), 0, _centres(model), 1, len(gradient))


@routine
def _add_hessian(model: LabelledSum, probe: Probe, rows: View, count: int) -> None:
    """Of the rows without their centres, which `_centre_hessian` takes off once for all rows."""
    hessian, places, squared_sizes = probe.curvature, model.places, 0.0
    for row in range(count):
        size, height, place = _label(model, rows, row)
        second = model.task.second_derivatives[row]
        for column in range(len(places)):
            i, weighted = places[column], second * read(at(rows, row, column))
            for other in range(column, len(places)):
                hessian[i, places[other]] += weighted * read(at(rows, row, other))
            hessian[min(i, place), max(i, place)] += weighted * height
            model.crossed[i] += weighted * size
        hessian[place, place] += second * height * height
        model.crossed[place] += second * height * size
        squared_sizes += second * size * size
    add_scaled(model.crossed, -squared_sizes / 2, model.centres)


@routine
def _centre_hessian(model: LabelledSum, probe: Probe) -> None:
    centres, crossed = model.centres, model.crossed
    for i in range(len(centres)):
        for j in range(len(centres)):
            probe.curvature[i, j] -= crossed[i] * centres[j] + centres[i] * crossed[j]
    fill(crossed, 0.0)


@routine
def _write_jacobian(model: LabelledSum, _probe: Probe, rows: View, count: int) -> None:
    columns = model.task.columns
    for i in range(len(model.centres)):
        for row in range(count):
            columns[i, row] = -model.centres[i] * _label(model, rows, row)[0]
    for row in range(count):
        for column in range(len(model.places)):
            columns[model.places[column], row] = read(at(rows, row, column))
        _, height, place = _label(model, rows, row)
        columns[place, row] += height


@Callback
def labelled_sum_objective(model: LabelledSum, probe: Probe, want: int) -> None:
    run_pass(model, probe, want, _predict, _add_gradient, _add_hessian, _write_jacobian)
    if want == HESSIAN:
        _centre_hessian(model, probe)
