"""ŷ = row·w, for the linear, polynomial and logistic models."""

from descentlab.compiled.arrays import Matrix, Vector
from descentlab.compiled.intrinsics import invoke
from descentlab.compiled.kernels import Callback, inlined, routine
from descentlab.compiled.numerics.dense import (
    View,
    add_rows,
    dot_rows,
    fill_floats,
    multiply,
    scale,
    scale_rows,
    submatrix,
    transpose,
    transposed,
    view_of,
)
from descentlab.compiled.numerics.packs import FLOAT, PACK, address_of
from descentlab.compiled.structs import Struct
from descentlab.problems.objective import BATCH, Probe
from descentlab.problems.regression.kernels.passes import run_pass, take_row
from descentlab.problems.regression.kernels.task import Task

_BAND = 2 * PACK  # Rows of the Hessian that are taken at once, from the diagonal rightwards.


class WeightedSum(Struct):
    task: Task
    weighted_rows: Matrix  # block × parameters
    ones: Vector
    whole_pass: int


@inlined
def _predict(model: WeightedSum, probe: Probe, rows: View, count: int, _want: int, _first: int) -> None:
    dot_rows(address_of(model.task.predictions), -0.0, rows, address_of(probe.w), count, len(probe.w))


@inlined
def _add_gradient(model: WeightedSum, probe: Probe, rows: View, count: int, first: int) -> None:
    gradient = address_of(probe.gradient)
    if count == 1 and first == 0:  # There is nothing yet to add to.
        scale(gradient, model.task.slopes[0], rows.start, len(probe.w))
        return
    if first == 0:
        fill_floats(gradient, len(probe.w), 0.0)
    add_rows(gradient, gradient, address_of(model.task.slopes), FLOAT, rows, count, len(probe.w))


@routine
def _add_hessian(model: WeightedSum, probe: Probe, rows: View, count: int) -> None:
    size, weighted_rows = len(probe.w), view_of(model.weighted_rows)
    scale_rows(
        weighted_rows, address_of(model.task.second_derivatives), rows, address_of(model.ones), count, size
    )
    for first in range(0, size, _BAND):
        out, left = submatrix(view_of(probe.curvature), first, first), transposed(submatrix(rows, 0, first))
        multiply(
            out, out, left, submatrix(weighted_rows, 0, first), min(_BAND, size - first), count, size - first
        )


@inlined
def _write_jacobian(model: WeightedSum, probe: Probe, rows: View, count: int) -> None:
    transpose(view_of(model.task.columns), rows, count, len(probe.w))


@Callback
def weighted_sum_pass(model: WeightedSum, probe: Probe, want: int) -> None:
    run_pass(model, probe, want, _predict, _add_gradient, _add_hessian, _write_jacobian)


@Callback
def weighted_sum_objective(model: WeightedSum, probe: Probe, want: int) -> None:
    """One row is so little work that incoming the whole pass, with its saved registers, would show."""
    if want == BATCH and probe.count == 1 and not probe.batch_loss:
        take_row(model, probe, _predict, _add_gradient)
    else:
        invoke(model.whole_pass, (model, probe, want))
