"""Products and the QR triangle at every kind of ragged edge."""

import numba
import numpy as np
import pytest
from numpy.testing import assert_allclose

from descentlab.compiled.kernels import routine
from descentlab.compiled.memory import aligned
from descentlab.compiled.numerics.dense import View, multiply, submatrix, transposed, view_of
from descentlab.compiled.numerics.packs import address_of
from descentlab.problems.regression.kernels.preparing import Recipe, absorb, address


@numba.njit
def _add_product(framed, left_transposed, right):
    out = submatrix(view_of(framed), 1, 1)
    inner, rows = left_transposed.shape
    multiply(out, out, transposed(view_of(left_transposed)), view_of(right), rows, inner, right.shape[1])


@routine
def _add_columns(out, one, matrix, rows, width):
    multiply(out, out, View(address_of(one), 0, 0), matrix, 1, rows, width)


@numba.njit
def _column_sums(out, one, matrix):
    _add_columns(view_of(out), one, view_of(matrix), *matrix.shape)


def test_a_product_that_is_specialised_on_constants_keeps_its_last_rows():
    """It can fail only with Intel's tuning, under which test_processors.py runs it."""
    for rows in range(1, 12):
        sums = np.zeros((1, 2))
        _column_sums(sums, np.ones(1), np.ones((rows, 2)))
        assert sums.tolist() == [[rows, rows]]


@pytest.mark.parametrize("rows", [1, 4, 7, 8, 13, 17])
@pytest.mark.parametrize("inner", [1, 6])
def test_a_product_writes_its_own_place_and_no_other(rows, inner):
    random = np.random.default_rng(0)
    for width in range(1, 36):
        left, right = random.normal(size=(inner, rows)), random.normal(size=(inner, width))
        framed = np.ones((rows + 2, width + 2))
        _add_product(framed, left, right)
        assert_allclose(framed, 1 + np.pad(left.T @ right, 1), atol=1e-14)


@pytest.mark.parametrize("tiny", [1.0, 1e-160, 0.0])
def test_the_triangle_has_the_products_of_its_rows(tiny):
    columns = np.random.default_rng(0).normal(size=(4, 101)) * [[1], [tiny], [1e8], [1]]
    triangle = np.zeros((4, 4))
    addresses = np.array([address(column) for column in columns])
    plain = {"shifts": np.zeros(4), "scales": np.ones(4), "powers": np.ones(4, np.int64)}
    plain["parents"] = np.zeros((4, 2), np.int64)
    absorb(Recipe(rows=101, addresses=addresses, block=aligned(4, 32), **plain), triangle)
    lengths = np.array([10, 10, 1e9, 10])
    assert_allclose((triangle.T @ triangle - columns @ columns.T) / np.outer(lengths, lengths), 0, atol=1e-14)
