"""Products of small dense matrices, on strided views that cost nothing to slice or to transpose.

Why not BLAS: the blocks here are so small that its call and its packing cost more than the arithmetic. A
128 × 10 × 16 product takes 0.48 µs here and 1.6 µs in BLAS. Numba's `np.dot` would also need SciPy.
"""

from typing import Any, NamedTuple

from descentlab.compiled.arrays import ConstMatrix
from descentlab.compiled.kernels import inlined, routine
from descentlab.compiled.numerics.packs import (
    FLOAT,
    PACK,
    Pack,
    address_of,
    broadcast,
    load,
    pair_sums,
    plus,
    plus_product,
    prefetch,
    read,
    store,
    times,
    total,
    write,
)

_PACKED_DOT_LENGTH = 32  # A dot product takes packs for whole multiples of this, and floats for the rest.
_PREFETCH_BYTES = 8192  # The processor doesn't foresee four rows that are read side by side.


class View(NamedTuple):
    """Element (i, j) is at the address start + i·down + j·across."""

    start: int
    down: int
    across: int


@inlined
def view_at(address: int, width: int) -> View:
    """Rows of `width` floats, one after another. With a width of 0, every row is the same."""
    return View(address, width * FLOAT, FLOAT)


@inlined
def view_of(matrix: ConstMatrix) -> View:
    return view_at(address_of(matrix), matrix.shape[1])


@inlined
def at(view: View, row: int, column: int) -> int:
    return view.start + row * view.down + column * view.across


@inlined
def submatrix(view: View, row: int, column: int) -> View:
    return View(at(view, row, column), view.down, view.across)


@inlined
def transposed(view: View) -> View:
    return View(view.start, view.across, view.down)


@inlined
def fill_floats(address: int, count: int, value: float) -> None:
    for first in range(0, count, PACK):
        store(address + first * FLOAT, count - first, broadcast(value))


@inlined
def copy_floats(out: int, source: int, count: int) -> None:
    """Reads nothing past the end: even a masked-off float would be fetched from memory."""
    if count < PACK:
        for offset in range(0, count * FLOAT, FLOAT):
            write(out + offset, read(source + offset))
        return
    last = (count - PACK) * FLOAT
    for offset in range(0, last, PACK * FLOAT):
        store(out + offset, PACK, load(source + offset, PACK))
    store(out + last, PACK, load(source + last, PACK))


@routine
def transpose(out: View, source: View, rows: int, columns: int) -> None:
    """out[j, i] = source[i, j]."""
    for column in range(columns):
        to, origin = at(out, column, 0), at(source, 0, column)
        for _ in range(rows):
            write(to, read(origin))
            to += out.across
            origin += source.down


@inlined
def _four_totals(a: Pack, b: Pack, c: Pack, d: Pack) -> Pack:
    totals = pair_sums(pair_sums(a, b), pair_sums(c, d))
    return totals if PACK == 4 else pair_sums(totals, totals)


@inlined
def _dot(start: float, left: int, right: int, width: int) -> float:
    """A short vector goes float by float: a pack would have to wait for floats that were just stored."""
    done, end = (width & -_PACKED_DOT_LENGTH) * FLOAT, width * FLOAT
    a, b, c, d = start, -0.0, -0.0, -0.0
    if done:
        sums = broadcast(0.0)
        for offset in range(0, done, PACK * FLOAT):
            sums = plus_product(sums, load(left + offset, PACK), load(right + offset, PACK))
        a += total(sums)
    while done + 4 * FLOAT <= end:
        a += read(left + done) * read(right + done)
        b += read(left + done + FLOAT) * read(right + done + FLOAT)
        c += read(left + done + 2 * FLOAT) * read(right + done + 2 * FLOAT)
        d += read(left + done + 3 * FLOAT) * read(right + done + 3 * FLOAT)
        done += 4 * FLOAT
    for offset in range(done, done + 3 * FLOAT, FLOAT):
        if offset < end:
            d += read(left + offset) * read(right + offset)
    return (a + b) + (c + d)


@inlined
def _dot_fours(
    out: int, start: float, matrix: View, vector: int, rows: int, width: int, padded_width: int
) -> None:
    down = matrix.down
    for row in range(0, rows - 3, 4):
        a = b = c = d = broadcast(0.0)
        for first in range(0, padded_width, PACK):
            here, used = matrix.start + row * down + first * FLOAT, width - first
            for line in range(4):
                prefetch(
                    matrix.start + row * down + 4 * first * FLOAT + line * PACK * FLOAT + _PREFETCH_BYTES
                )
            weights = load(vector + first * FLOAT, used)
            a = plus_product(a, load(here, used), weights)
            b = plus_product(b, load(here + down, used), weights)
            c = plus_product(c, load(here + 2 * down, used), weights)
            d = plus_product(d, load(here + 3 * down, used), weights)
        store(out + row * FLOAT, 4, plus(broadcast(start), _four_totals(a, b, c, d)))


@inlined
def dot_rows(out: int, start: float, matrix: View, vector: int, rows: int, width: int) -> None:
    """out[i] = start + matrix[i, :]·vector. The matrix's rows are contiguous."""
    if width <= PACK:  # With a constant padded_width, short rows have no inner loop.
        _dot_fours(out, start, matrix, vector, rows, width, PACK)
    elif width <= 2 * PACK:
        _dot_fours(out, start, matrix, vector, rows, width, 2 * PACK)
    else:
        _dot_fours(out, start, matrix, vector, rows, width, width)
    for row in range(rows & -4, rows):
        write(out + row * FLOAT, _dot(start, at(matrix, row, 0), vector, width))


@inlined
def add_rows(out: int, start: int, weights: int, step: int, matrix: View, rows: int, width: int) -> None:
    """out[:] = start[:] + Σ weights[i]·matrix[i, :], for weights that lie `step` bytes apart."""
    down = matrix.down
    for first in range(0, width, PACK):
        here, weight, used = matrix.start + first * FLOAT, weights, width - first
        a = b = c = d = broadcast(-0.0)
        for _ in range(rows >> 2):
            a = plus_product(a, broadcast(read(weight)), load(here, used))
            b = plus_product(b, broadcast(read(weight + step)), load(here + down, used))
            c = plus_product(c, broadcast(read(weight + 2 * step)), load(here + 2 * down, used))
            d = plus_product(d, broadcast(read(weight + 3 * step)), load(here + 3 * down, used))
            here += 4 * down
            weight += 4 * step
        a = plus(plus(plus(a, b), plus(c, d)), load(start + first * FLOAT, used))
        for row in range(rows & 3):
            a = plus_product(a, broadcast(read(weight + row * step)), load(here + row * down, used))
        store(out + first * FLOAT, used, a)


@inlined
def scale(out: int, factor: float, source: int, width: int) -> None:
    """out[:] = factor·source[:]. The end goes float by float, since a part of a pack is slow to read back."""
    whole = (width & -PACK) * FLOAT
    for offset in range(0, whole, PACK * FLOAT):
        store(out + offset, PACK, times(broadcast(factor), load(source + offset, PACK)))
    for offset in range(whole, width * FLOAT, FLOAT):
        write(out + offset, factor * read(source + offset))


@inlined
def scale_rows(out: View, factors: int, matrix: View, scales: int, rows: int, width: int) -> None:
    """out[i, j] = factors[i]·matrix[i, j]·scales[j]."""
    for first in range(0, width, PACK):
        used = width - first
        own = load(scales + first * FLOAT, used)
        for row in range(rows):
            product = times(load(at(matrix, row, first), used), own)
            store(at(out, row, first), used, times(broadcast(read(factors + row * FLOAT)), product))


@inlined
def _load_four(view: View, used: int) -> Any:
    here, down = view.start, view.down
    return load(here, used), load(here + down, used), load(here + 2 * down, used), load(here + 3 * down, used)


@inlined
def _store_four(view: View, used: int, packs: Any) -> None:
    store(view.start, used, packs[0])
    store(view.start + view.down, used, packs[1])
    store(view.start + 2 * view.down, used, packs[2])
    store(view.start + 3 * view.down, used, packs[3])


@inlined
def _add_four(packs: Any, column: int, down: int, row: Any) -> Any:
    return (
        plus_product(packs[0], broadcast(read(column)), row),
        plus_product(packs[1], broadcast(read(column + down)), row),
        plus_product(packs[2], broadcast(read(column + 2 * down)), row),
        plus_product(packs[3], broadcast(read(column + 3 * down)), row),
    )


@routine
def multiply(out: View, start: View, left: View, right: View, rows: int, inner: int, width: int) -> None:
    """out = start + left·right, where left is rows × inner. Only `left` may have any layout."""
    paired = width & -2 * PACK
    for row in range(0, rows - 3, 4):
        # Four rows of two packs are eight sums in flight, which is what keeps the multipliers busy.
        for first in range(0, paired, 2 * PACK):
            near = _load_four(submatrix(start, row, first), PACK)
            far = _load_four(submatrix(start, row, first + PACK), PACK)
            column, here = at(left, row, 0), at(right, 0, first)
            for _ in range(inner):
                near = _add_four(near, column, left.down, load(here, PACK))
                far = _add_four(far, column, left.down, load(here + PACK * FLOAT, PACK))
                column += left.across
                here += right.down
            _store_four(submatrix(out, row, first), PACK, near)
            _store_four(submatrix(out, row, first + PACK), PACK, far)
        for first in range(paired, width, PACK):
            sums = _load_four(submatrix(start, row, first), width - first)
            column, here = at(left, row, 0), at(right, 0, first)
            for _ in range(inner):
                sums = _add_four(sums, column, left.down, load(here, width - first))
                column += left.across
                here += right.down
            _store_four(submatrix(out, row, first), width - first, sums)
    for row in range(rows & -4, rows):
        add_rows(at(out, row, 0), at(start, row, 0), at(left, row, 0), left.across, right, inner, width)
