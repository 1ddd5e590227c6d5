"""A category of many labels, kept in three numbers of a row, so that a pass costs no more for its labels.

The scaled indicators of a row are (e − shifts) / scales, where e is 1 at the row's label and 0 elsewhere.
That is one `height` at the label's `place` among the parameters, less the `centres` that all rows share.
So a row holds the other terms, then its size, height and place, and then the target. Its size is 1, except
in a row that stands for many.
"""

from typing import NamedTuple

import numpy as np

from descentlab.compiled.arrays import Integers, Matrix, Vector

FEWEST_LABELS = 32  # Fewer indicators are multiplied as quickly as one is looked up.
SIZE, HEIGHT, PLACE = -4, -3, -2
_CHUNK_NUMBERS = 250_000


class Labels(NamedTuple):
    first: int  # The place of the first indicator.
    codes: Vector  # Of each indicator, ascending.
    heights: Vector  # Of each indicator.
    centres: Vector  # Of each parameter, and 0 for the other terms.
    others: Integers  # The places of the other terms.

    def columns(self, codes: Vector) -> list[Vector]:
        """The baseline has no height, and the place before the first, which no indicator has."""
        index = np.searchsorted(self.codes, codes).clip(max=len(self.codes) - 1)
        has_one = self.codes[index] == codes
        places = np.where(has_one, self.first + index, max(self.first - 1, 0))
        return [np.ones(len(codes)), self.heights[index] * has_one, places]

    def spelt_out(self, rows: Matrix) -> Matrix:
        """With a column for each term, and then the target."""
        terms = np.outer(-rows[:, SIZE], np.append(self.centres, 0.0))
        terms[:, [*self.others, -1]] = rows[:, [*range(len(self.others)), -1]]
        terms[np.arange(len(rows)), rows[:, PLACE].astype(np.intp)] += rows[:, HEIGHT]
        return terms

    def compressed(self, rows: Matrix) -> Matrix:
        """Rows with the same sum of squared errors: each label's mean, and a triangle for the scatter."""
        places, size = rows[:, PLACE].astype(np.intp), len(self.centres)
        counts = np.bincount(places, minlength=size)
        sums = np.column_stack([np.bincount(places, column, size) for column in rows.T])
        means = sums / np.maximum(counts, 1)[:, None]
        means[places, HEIGHT] = rows[:, HEIGHT]  # Exactly, so that these have no scatter.
        scatter, step = rows[:0], max(_CHUNK_NUMBERS // rows.shape[1], 4 * rows.shape[1])
        for first in range(0, len(rows), step):
            centred = rows[first : first + step] - means[places[first : first + step]]
            scatter = np.asarray(np.linalg.qr(np.vstack([scatter, centred]), "r"))
        weighted = means * np.sqrt(counts)[:, None]
        weighted[:, PLACE] = np.arange(size)
        return np.vstack([weighted[counts > 0], scatter])
