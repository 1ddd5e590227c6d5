"""A small picture of each preset."""

from functools import cache

import numpy as np

from descentlab.operations.surfaces.models import Thumbnail, ThumbnailsAnswer
from descentlab.operations.surfaces.painting import paint_curve, paint_grid
from descentlab.operations.surfaces.planes import along_parameters
from descentlab.problems.function import FunctionProblem, FunctionSpec
from descentlab.problems.presets import Preset, presets
from descentlab.runtime.watch import Watch

_ACROSS = 40


def _thumbnail(preset: Preset) -> Thumbnail:
    problem = FunctionProblem(FunctionSpec(preset=preset.name), Watch())
    through = np.array(preset.minima[0] if preset.minima else preset.start, float)
    plane = along_parameters(problem.parameters, list(problem.parameters[:2]), through)
    box = np.array(preset.view[:2], float)
    if len(box) == 2:
        height = paint_grid(problem, plane, box, _ACROSS, _ACROSS)[0].height
    else:
        curve = paint_curve(problem, plane, box, _ACROSS, np.array([preset.start], float))
        height = np.interp(curve.loss, curve.loss_range, [0, 1])[None]
    return Thumbnail(name=preset.name, height=height.round(3))


@cache
def thumbnails() -> ThumbnailsAnswer:
    with np.errstate(all="ignore"):
        return ThumbnailsAnswer(thumbnails=[_thumbnail(preset) for preset in presets().values()])
