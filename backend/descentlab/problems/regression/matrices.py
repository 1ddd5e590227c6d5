"""A design's numbers: its rows, or the triangle that stands for them in least squares."""

from collections.abc import Iterator

import numpy as np

from descentlab.arrays import Matrix
from descentlab.byte_cache import remembered, remembered_once, working_array
from descentlab.compiled.memory import aligned
from descentlab.problems.regression.design import Design, change_of_scaling
from descentlab.problems.regression.kernels.preparing import absorb_columns, columns_to_rows
from descentlab.problems.regression.selection import Part
from descentlab.tables.table import Table
from descentlab.watch import Watch

STANDARD = "standardize"
_CHUNK_NUMBERS = 100_000  # What stays in the processor's cache.
_LEAST_CHUNK = 512  # Rows. With fewer, NumPy's calls would cost more than their work.
_QR_BLOCK = 128


def _chunks(table: Table, design: Design, part: Part, watch: Watch) -> Iterator[tuple[int, int, Matrix]]:
    """The first row, the number of rows, and the terms and then the target as columns × rows."""
    target = design.selection.target
    values = {name: table.columns[name].values for name in (*design.selection.features, target.column)}
    width = len(design.terms) + 1
    step = min(part.size, max(_LEAST_CHUNK, _CHUNK_NUMBERS // width // _QR_BLOCK * _QR_BLOCK))
    chunk = aligned(width, step + 8)  # Not a power of two apart, where the columns would evict each other.
    for first in range(0, part.size, step):
        watch.proceed()
        end = min(first + step, part.size)
        with np.errstate(over="ignore", invalid="ignore"):  # Only held-out rows can, and their loss says so.
            design.spell_out(lambda name: part.of(values[name], first, end), chunk[:, : end - first])  # noqa: B023
        chunk[-1, : end - first] = target.read(part.of(values[target.column], first, end))
        yield first, end - first, chunk


def design_rows(table: Table, design: Design, part: Part, watch: Watch) -> Matrix:
    """Each row holds the terms and then the target, side by side, as shuffled batches need them."""

    def prepare() -> Matrix:
        rows = working_array(part.size, len(design.terms) + 1)
        for first, count, chunk in _chunks(table, design, part, watch):
            columns_to_rows(chunk, rows[first : first + count])
        return rows

    return remembered_once(("rows", design.key, part.name), prepare, watch)


def standard_triangle(table: Table, design: Design, part: Part, watch: Watch) -> Matrix:
    """R of the QR of the rows, with the features standardized, since that loses the fewest digits."""
    standard = design.scaled_by(STANDARD)

    def prepare() -> Matrix:
        width = len(standard.terms) + 1
        triangle, block = np.zeros((width, width)), aligned(width, _QR_BLOCK)
        for _, count, chunk in _chunks(table, standard, part, watch):
            absorb_columns(triangle, chunk, count, block)
        return triangle

    return remembered_once(("triangle", standard.key, part.name), prepare, watch)


def design_triangle(table: Table, design: Design, part: Part, watch: Watch) -> Matrix:
    """A few rows with the same sum of squared errors as all of them, whatever the parameters."""
    if design.layout.scaling == STANDARD:
        return standard_triangle(table, design, part, watch)

    def prepare() -> Matrix:
        triangle = standard_triangle(table, design, part, watch).copy()
        with np.errstate(over="ignore", invalid="ignore"):
            triangle[:, :-1] = triangle[:, :-1] @ change_of_scaling(design, STANDARD)
        return triangle

    return remembered(("triangle", design.key, part.name), prepare)
