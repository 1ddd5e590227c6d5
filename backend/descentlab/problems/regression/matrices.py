"""A design's numbers: its rows, or the triangle that stands for them in least squares."""

from collections.abc import Iterator

import numpy as np

from descentlab.compiled.arrays import Matrix
from descentlab.compiled.memory import aligned
from descentlab.problems.regression.design import Design, change_of_scaling
from descentlab.problems.regression.kernels.preparing import Recipe, absorb, write_rows
from descentlab.problems.regression.selection import Part
from descentlab.runtime.byte_cache import remembered
from descentlab.runtime.watch import Watch
from descentlab.tables.table import Table

STANDARD = "standardize"
_CHUNK_NUMBERS = 250_000
_LEAST_CHUNK = 640  # Rows. With fewer, NumPy's calls would cost more than their work.


def _chunks(table: Table, design: Design, part: Part, watch: Watch) -> Iterator[tuple[slice, Recipe]]:
    target = design.selection.target
    values = {name: table.columns[name].values for name in (*design.selection.features, target.column)}
    step = max(_LEAST_CHUNK, _CHUNK_NUMBERS // design.width)
    for first in range(0, part.size, step):
        watch.proceed()
        chunk = {name: part.of(column, first, first + step) for name, column in values.items()}
        yield slice(first, first + step), design.recipe(chunk.__getitem__, target.read(chunk[target.column]))


def design_rows(table: Table, design: Design, part: Part, watch: Watch) -> Matrix:
    """Each row holds the terms and then the target, side by side, as shuffled batches need them."""

    def prepare() -> Matrix:
        rows = aligned(part.size, design.width, make=np.empty)
        for chunk, recipe in _chunks(table, design, part, watch):
            write_rows(recipe, rows[chunk])
        return rows

    return remembered(("rows", design.key, part.name), prepare)


def _standard_triangle(table: Table, design: Design, part: Part, watch: Watch) -> Matrix:
    """R of the QR of the rows, with the features standardized, since that loses the fewest digits."""
    standard = design.scaled_by(STANDARD)

    def prepare() -> Matrix:
        width = len(standard.terms) + 1
        triangle = np.zeros((width, width))
        for _, recipe in _chunks(table, standard, part, watch):
            absorb(recipe, triangle)
        return triangle

    return remembered(("triangle", standard.key, part.name), prepare)


def rows_to_solve(table: Table, design: Design, part: Part, watch: Watch) -> Matrix:
    """The standardized design's triangle, or its own rows if they are fewer than the terms."""
    standard = design.scaled_by(STANDARD)
    rows = (design_rows if part.size < len(design.terms) else compressed_rows)(table, standard, part, watch)
    return np.asarray(np.linalg.qr(standard.labels.spelt_out(rows), "r")) if standard.labels else rows


def compressed_rows(table: Table, design: Design, part: Part, watch: Watch) -> Matrix:
    """A few rows with the same sum of squared errors as all of them, whatever the parameters."""
    if labels := design.labels:
        rows = design_rows(table, design, part, watch)
        return remembered(("means", design.key, part.name), lambda: labels.compressed(rows))
    if design.layout.scaling == STANDARD:
        return _standard_triangle(table, design, part, watch)

    def prepare() -> Matrix:
        triangle = _standard_triangle(table, design, part, watch).copy()
        with np.errstate(over="ignore", invalid="ignore"):
            triangle[:, :-1] = triangle[:, :-1] @ change_of_scaling(design, STANDARD)
        return triangle

    return remembered(("triangle", design.key, part.name), prepare)
