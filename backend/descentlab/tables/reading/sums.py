"""Whether some rows are the sums of the groups of rows that they close or open."""

from typing import NamedTuple

import numpy as np

from descentlab.messages.errors import InputError
from descentlab.tables.cells.numbers import parse_numbers
from descentlab.tables.cells.text_column import Conventions, Floats, Mask, Raw, TextColumn

_ROUNDING = 1e-3  # A total is often taken before its parts are rounded.


class Sums(NamedTuple):
    """For each row in question, and each column of numbers."""

    right: Mask
    filled: Mask

    @property
    def bear_out_a_label(self) -> bool:
        """Some rows may total one row or several totals, and some columns may be years or rates."""
        right = int(self.right.sum())
        usual = 2 * self.right.sum(axis=0).max(initial=0) >= len(self.right)
        return bool(right and usual and (right > 2 or 2 * right >= self.filled.sum()))

    @property
    def need_no_label(self) -> bool:
        return bool(self.right.sum() > 1 and (self.right == self.filled).all())


def sums_at(asked: Mask, known: Mask, columns: list[Raw]) -> Sums:
    """A sum has two parts or more: the rows since the last total, those up to the next, or all above."""
    marked = asked | known
    rows = np.flatnonzero(marked)
    groups = np.cumsum(marked)
    right, filled = np.zeros((2, len(rows), len(columns)), np.bool_)
    for index, values in enumerate(map(_numbers, columns)):
        parts = np.where(marked | ~np.isfinite(values), 0.0, values)
        sums, counts = (np.bincount(groups, each, len(rows) + 1) for each in (parts, parts != 0))
        with np.errstate(all="ignore"):
            above = np.cumsum(sums)[:-1], np.cumsum(counts)[:-1]
            for total, count in ((sums[:-1], counts[:-1]), (sums[1:], counts[1:]), above):
                right[:, index] |= np.isclose(values[rows], total, _ROUNDING, 0) & (count > 1)
        filled[:, index] = np.isfinite(values[rows])
    return Sums(right[asked[rows]], filled[asked[rows]])


def _numbers(column: Raw) -> Floats:
    if isinstance(column, np.ndarray):
        return column
    cells = TextColumn("", column)
    try:
        return parse_numbers(cells, Conventions(settled=True)).values[cells.index]
    except InputError:  # It is refused by its name and line, once its kind is decided.
        return np.full(len(column), np.nan)
