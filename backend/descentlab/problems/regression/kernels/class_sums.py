"""A weighted sum for each class, for softmax regression. The parameters are classes × terms."""

from descentlab.compiled.arrays import Matrix, Vector
from descentlab.compiled.kernels import Callback, inlined, routine
from descentlab.compiled.numerics.dense import (
    View,
    at,
    dot_rows,
    fill_floats,
    multiply,
    scale_rows,
    submatrix,
    transpose,
    view_at,
    view_of,
)
from descentlab.compiled.numerics.packs import address_of, read
from descentlab.compiled.structs import Struct
from descentlab.problems.objective import HESSIAN, Probe
from descentlab.problems.regression.kernels.passes import run_pass
from descentlab.problems.regression.kernels.task import Task


class ClassSums(Struct):
    """The Hessian's block for the classes a ≠ b is −Σ p_a·p_b·x·xᵀ. Those of one class make up the rest."""

    task: Task
    terms: int
    pair_weights: Matrix  # Pairs of classes × block.
    pair_sums: (
        Matrix  # For each pair, terms × terms, of which the upper triangle is used. Zero between passes.
    )
    products: Matrix  # block × terms
    column: Vector
    ones: Vector


@routine
def _predict(model: ClassSums, probe: Probe, rows: View, count: int, _want: int, _first: int) -> None:
    scores, weights = model.task.scores, view_at(address_of(probe.w), model.terms)
    for k in range(len(scores)):
        dot_rows(at(view_of(scores), k, 0), -0.0, rows, at(weights, k, 0), count, model.terms)


@routine
def _add_gradient(model: ClassSums, probe: Probe, rows: View, count: int, first: int) -> None:
    if first == 0:
        fill_floats(address_of(probe.gradient), len(probe.w), 0.0)
    out, slopes = view_at(address_of(probe.gradient), model.terms), model.task.score_slopes
    multiply(out, out, view_of(slopes), rows, len(slopes), count, model.terms)


@routine
def _add_hessian(model: ClassSums, _probe: Probe, rows: View, count: int) -> None:
    probabilities, weight, terms, pairs = model.task.scores, model.task.full_weight, model.terms, 0
    for a in range(len(probabilities)):
        for b in range(a):
            for row in range(count):
                model.pair_weights[pairs, row] = weight * probabilities[a, row] * probabilities[b, row]
            pairs += 1
    products, column = view_of(model.products), address_of(model.column)
    for i in range(terms):
        for row in range(count):
            model.column[row] = read(at(rows, row, i))
        scale_rows(products, column, submatrix(rows, 0, i), address_of(model.ones), count, terms - i)
        out = submatrix(view_of(model.pair_sums), 0, i * terms + i)
        multiply(out, out, view_of(model.pair_weights), products, pairs, count, terms - i)


@routine
def _spread_pairs(model: ClassSums, probe: Probe) -> None:
    hessian, terms, pair = probe.curvature, model.terms, 0
    for a in range(0, len(probe.w), terms):
        for b in range(0, a, terms):
            for i in range(terms):
                for j in range(terms):
                    total = model.pair_sums[pair, min(i, j) * terms + max(i, j)]
                    hessian[a + i, b + j] = hessian[b + i, a + j] = -total
                    hessian[a + i, a + j] += total
                    hessian[b + i, b + j] += total
            pair += 1
    fill_floats(address_of(model.pair_sums), model.pair_sums.size, 0.0)


@inlined
def _write_jacobian(model: ClassSums, _probe: Probe, rows: View, count: int) -> None:
    columns = model.task.columns
    fill_floats(address_of(columns), columns.size, 0.0)
    transpose(view_of(columns), rows, count, model.terms)


@Callback
def class_sums_objective(model: ClassSums, probe: Probe, want: int) -> None:
    run_pass(model, probe, want, _predict, _add_gradient, _add_hessian, _write_jacobian)
    if want == HESSIAN:
        _spread_pairs(model, probe)
