"""From columns of numbers to what the objectives read."""

from descentlab.arrays import Matrix
from descentlab.compiled.dense import at, copy, grid_of, moved, transpose
from descentlab.compiled.kernels import Kernel
from descentlab.compiled.triangle import absorb_rows

_STRIP = 32  # Rows whose cache lines are filled together.


@Kernel
def columns_to_rows(columns: Matrix, rows: Matrix) -> None:
    for first in range(0, len(rows), _STRIP):
        source = moved(grid_of(columns), 0, first)
        transpose(moved(grid_of(rows), first, 0), source, len(columns), min(_STRIP, len(rows) - first))


@Kernel
def absorb_columns(triangle: Matrix, columns: Matrix, rows: int, block: Matrix) -> None:
    for first in range(0, rows, block.shape[1]):
        count = min(block.shape[1], rows - first)
        for column in range(len(columns)):
            copy(at(grid_of(block), column, 0), at(grid_of(columns), column, first), count)
        absorb_rows(triangle, block, count)
