"""A scene's landscape, drawn wide and tall enough for the screens that a saved page may open on."""

from typing import Any, NamedTuple

import numpy as np

from descentlab.compiled.arrays import Matrix
from descentlab.messages import say
from descentlab.operations.context import Context
from descentlab.operations.explore.basins.basins import basins
from descentlab.operations.explore.basins.models import BasinsAnswer, BasinsRequest
from descentlab.operations.runs.models import ComparisonAnswer, RunAnswer
from descentlab.operations.surfaces.framing import as_box, as_view, widened
from descentlab.operations.surfaces.models import SurfaceAnswer, SurfaceRequest, View
from descentlab.operations.surfaces.surface import surface
from descentlab.operations.talks.models import TalkScene

# Width over height: on a phone, beside the charts, and alone on a projector.
_NARROWEST, _BESIDE, _ALONE = 0.9, 1.5, 2.6
_ARROWS_UP = 20
_UNSEEN_CELLS = 10  # The charts still take the lowest loss from it.


class Framing(NamedTuple):
    box: Matrix  # What must be in sight.
    equal_scale: bool
    notes: list[str]  # What the server would say of it, which a surface with a given view doesn't.


def runs_on(answer: ComparisonAnswer, index: int) -> list[RunAnswer]:
    """Those whose paths that run's landscape shows, with its own loss first."""
    shown = sorted(answer.drawn_with(index), key=lambda at: answer.landscapes[at] != answer.landscapes[index])
    return [answer.runs[at] for at in shown]


def _request(scene: TalkScene, runs: list[RunAnswer], **fields: Any) -> SurfaceRequest:
    first, axes = runs[0], scene.view.axes
    usable = len(first.parameters) > 2 if axes == "principal" else set(axes or ()) <= set(first.parameters)
    return SurfaceRequest.model_construct(
        problem=first.request.problem,
        seed=first.request.seed,
        axes=axes if usable else None,
        paths=[run.trajectory.params.tolist() for run in runs],
        **fields,
    )


def _box(view: View) -> Matrix:
    return as_box(view, 2 if view.y else 1)


def _around(*boxes: Matrix) -> Matrix:
    return np.column_stack([np.min(boxes, axis=0)[:, 0], np.max(boxes, axis=0)[:, 1]])


def framing(scene: TalkScene, stops: list[list[RunAnswer]], context: Context) -> Framing:
    """One for the runs of all these stops, so that the picture holds still under the slider."""

    def framed(runs: list[RunAnswer], aspect: float | None) -> SurfaceAnswer:
        return surface(_request(scene, runs, aspect=aspect, columns=2, rows=2), context)

    if window := scene.view.window:
        return Framing(_box(window), bool(window.y) and not window.stretched, [])
    first, bare = framed(stops[0], _BESIDE), framed(stops[0], None)
    aspect = None if first.equal_scale else _BESIDE
    boxes = [_box(framed(runs, aspect).view) for runs in stops]
    return Framing(_around(*boxes), first.equal_scale, [n for n in first.notes if n not in bare.notes])


def landscape(
    scene: TalkScene, runs: list[RunAnswer], frame: Framing, cells: int, context: Context
) -> SurfaceAnswer:
    """With about `cells` grid points along the side of a square of that area."""
    box, aspect = frame.box, _BESIDE
    has_charts = scene.shows("curves", "fit" if runs[0].fit else "second")
    if has_charts and not scene.shows("landscape"):
        cells = _UNSEEN_CELLS
    if frame.equal_scale:
        widest = _BESIDE if has_charts else _ALONE
        box = _around(widened(box, _NARROWEST), widened(box, widest))
        aspect = float(np.divide(*np.ptp(box, axis=1)))
    aspect = min(max(aspect, 0.2), 5)
    request = _request(
        scene,
        runs,
        view=as_view(box),
        columns=round(cells * aspect**0.5) if len(box) == 2 else 5 * cells,
        rows=round(cells / aspect**0.5),
        arrows=min(64, round(_ARROWS_UP * aspect)) if scene.view.arrows else 0,
        packed=True,
    )
    answer = surface(request, context)
    notes = answer.notes + frame.notes
    if scene.view.mode == "basins" and frame.equal_scale and answer.plane.kind != "principal":
        notes.append(say("talk.wider_map"))
    return answer.model_copy(update={"equal_scale": frame.equal_scale, "notes": notes})


def basin_map(run: RunAnswer, ground: SurfaceAnswer, cells: int, context: Context) -> BasinsAnswer:
    """As sharp as the page would get it, up to about `cells` along a side."""
    axes = [ground.parameters[at] for at in ground.plane.directions.argmax(axis=1)]
    request = BasinsRequest(**dict(run.request), axes=axes, view=dict(ground.view))
    answer = basins(request, context)
    while answer.sharper and len(answer.x) < cells:
        answer = basins(request.model_copy(update={"columns": min(answer.sharper, cells)}), context)
    return answer.model_copy(update={"sharper": None})
