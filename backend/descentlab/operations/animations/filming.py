"""Runs, as an animation."""

import numpy as np

from descentlab.messages.errors import InputError
from descentlab.operations.animations.encoding import as_answer, check_format, encode, watched
from descentlab.operations.animations.models import Animation, AnimationRequest, Look
from descentlab.operations.context import Context
from descentlab.operations.explore.work import portion
from descentlab.operations.runs.models import ComparisonAnswer
from descentlab.operations.runs.runs import compare

_FRAME_SECONDS = 0.08
_OPENING_SECONDS, _CLOSING_SECONDS = 0.48, 2.0
_SLOW_STEPS = 12  # Most of a descent happens early. The speed is proportional to this plus the step.


def schedule(last: int, seconds: float) -> list[tuple[int, float]]:
    """The steps that are shown, and for how long each is."""
    along = np.linspace(0, np.log1p(last / _SLOW_STEPS), round(seconds / _FRAME_SECONDS) + 1)
    steps, counts = np.unique(np.rint(_SLOW_STEPS * np.expm1(along)).astype(int), return_counts=True)
    lengths = counts * _FRAME_SECONDS
    lengths[0] += _OPENING_SECONDS
    lengths[-1] += _CLOSING_SECONDS
    return list(zip(steps.tolist(), lengths.tolist(), strict=True))


def film(comparison: ComparisonAnswer, look: Look, context: Context) -> bytes:
    # These take most of a second to load.
    from descentlab.operations.animations.painting import Painter
    from descentlab.operations.figures.plots import runs_figure

    check_format(look.format)
    if look.selected >= len(comparison.runs):
        raise InputError("animation.no_such_run", ("selected",), count=len(comparison.runs))
    figure = runs_figure(comparison, context, look.axes, look.selected, described=True)
    painter = Painter(figure, look.width, look.curves, look.contour_values)
    last = max(run.steps for run in comparison.runs)
    planned = schedule(last, look.seconds)
    frames = ((painter.at(step), seconds) for step, seconds in planned)
    return encode(look.format, watched(frames, len(planned), context.watch), painter.at(last))


def animate(request: AnimationRequest, context: Context) -> Animation:
    """The runs step by step, on the landscape and beside the loss curves, as a GIF or as H.264 video."""
    with portion(context.watch, 0, 0.2):
        comparison = compare(request, context)
    with portion(context.watch, 0.2, 1):
        return as_answer(request.format, film(comparison, request, context))
