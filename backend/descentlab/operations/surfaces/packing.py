"""A grid in a tenth of the bytes, for the page."""

import numpy as np

from descentlab.operations.surfaces.heights import Heights
from descentlab.operations.surfaces.models import Grid, PackedGrid

_RUNGS_PER_BAND = 4
_UNITS_PER_RUNG = 20
_COARSEST, _FINEST = 2e-5, 1e-11  # The page reads out four digits, and adds in floats.
_WIDEST = 1e300  # Of a loss in scales, so that sinh can't overflow.


def packed(grid: Grid, heights: Heights) -> PackedGrid:
    undefined = np.isnan(grid.loss)
    losses = np.where(undefined, heights.high, grid.loss)
    sizes = np.abs(losses)
    largest = max(sizes.max(), abs(heights.low), abs(heights.high))
    scale = max(sizes.min(where=sizes > 0, initial=largest), largest / _WIDEST)
    rungs = heights.levels(_RUNGS_PER_BAND * (len(grid.levels) - 1) + 1)
    unit = np.clip(np.diff(np.arcsinh(rungs / scale)).min() / _UNITS_PER_RUNG, _FINEST, _COARSEST)
    units = np.rint(np.arcsinh(losses / scale) / unit).astype(np.int64)
    for axis in (0, 0, 1, 1):  # A smooth loss leaves next to nothing.
        units = np.diff(units, axis=axis, prepend=0)
    return PackedGrid(
        x=grid.x,
        y=grid.y,
        levels=grid.levels,
        rungs=rungs,
        scale=scale,
        unit=unit,
        differences=units.ravel(),
        undefined=np.diff(np.flatnonzero(undefined), prepend=0),
    )
