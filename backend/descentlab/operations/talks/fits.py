"""A run's fit over its data, at the steps where a saved page's playback stops."""

import math
from typing import Any

import numpy as np

from descentlab.compiled.arrays import Integers
from descentlab.operations.context import Context
from descentlab.operations.fits.overlays import overlaid_picture
from descentlab.operations.fits.picture_models import DrawnFit, FitPictureRequest
from descentlab.operations.fits.prediction_models import FittedRequest
from descentlab.operations.runs.models import ComparisonAnswer
from descentlab.operations.talks.models import TalkScene
from descentlab.operations.talks.parts import Parts

_FITS_AT_ONCE = 16
_ROUGH_RESOLUTION = 36  # Of a boundary's grid, where room is short.
_DRAWN_DIGITS = 3  # Of the target's range: finer than a pixel.


def frames(steps: Integers, count: int, cursor: int | None) -> Integers:
    """About `count` of the steps: every early one, and ever fewer later, as most of the way is made early."""
    if len(steps) <= count:
        return steps
    places = np.maximum(np.arange(count), np.geomspace(1, len(steps), count).round().astype(int) - 1)
    return np.union1d(steps[places], steps[steps == cursor])


def _shortened(fit: DrawnFit, span: float) -> dict[str, Any]:
    """A nearly flat fit keeps its digits, since they place its boundary."""

    def short(value: Any) -> Any:
        if not (isinstance(value, np.ndarray) and value.dtype.kind == "f"):
            return value
        size = np.fmin(span, np.ptp(value)) or span
        return value.round(_DRAWN_DIGITS + math.ceil(-math.log10(size) - 0.5))

    with np.errstate(all="ignore"):
        return {name: short(value) for name, value in fit}


def record_fits(
    scene: TalkScene,
    answer: ComparisonAnswer,
    ground: int,
    steps: Integers,
    is_rough: bool,
    parts: Parts,
    context: Context,
) -> dict[str, Any]:
    """Each run's fits over the data of run `ground`. `points` are indices within its trajectory."""
    base = answer.runs[ground].request
    residuals = (scene.view.data or {}).get("show") == "residuals"
    request = FitPictureRequest(problem=base.problem, seed=base.seed, residuals=residuals)
    data = overlaid_picture(request, context)
    if data.kind == "boundary" and is_rough:
        request = request.model_copy(update={"resolution": _ROUGH_RESOLUTION})
        data = overlaid_picture(request, context)
    span = 1 if data.classes else np.ptp(data.rows.target.values) or 1
    runs = []
    for run, landscape in zip(answer.runs, answer.landscapes, strict=True):
        owner = (
            None if landscape == ground else FittedRequest(problem=run.request.problem, seed=run.request.seed)
        )
        points = np.unique(run.trajectory.step.searchsorted(steps, "right") - 1)
        fits = []
        for first in range(0, len(points), _FITS_AT_ONCE):
            params = run.trajectory.params[points[first : first + _FITS_AT_ONCE]].tolist()
            asked = request.model_copy(update={"points": params, "owners": [owner] * len(params)})
            fits += [_shortened(fit, span) for fit in overlaid_picture(asked, context).fits]
        runs.append({"points": points, "fits": parts.add(fits, "frames")})
    return {"data": parts.add(data), "runs": runs}
