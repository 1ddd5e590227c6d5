"""Works out what the page would ask of the server for a scene, at each stop of its slider.

`frontend/js/stage/recording.js` answers the page from it.
"""

from typing import Any, NamedTuple

import numpy as np

from descentlab.engine.descent import kept_points
from descentlab.messages import say
from descentlab.messages.errors import InputError, TooLargeError
from descentlab.operations.context import Context
from descentlab.operations.runs.models import ComparisonAnswer, ComparisonRequest, RunAnswer
from descentlab.operations.runs.runs import compare, run
from descentlab.operations.surfaces.framing import as_view
from descentlab.operations.surfaces.models import SurfaceAnswer
from descentlab.operations.talks.fits import frames, record_fits
from descentlab.operations.talks.landscapes import Framing, basin_map, framing, landscape, runs_on
from descentlab.operations.talks.models import SliderAnswer, SliderRequest, TalkScene
from descentlab.operations.talks.parts import Parts
from descentlab.operations.talks.sliders import sliders, with_value
from descentlab.schema.validation import validated


class Detail(NamedTuple):
    points: int  # Of a path.
    frames: int  # Steps at which the fit is drawn.
    cells: int  # Along a side of the landscape.


_DETAILS = [
    Detail(1000, 80, 200),
    Detail(500, 50, 170),
    Detail(250, 30, 140),
    Detail(120, 20, 110),
    Detail(60, 12, 80),
    Detail(30, 6, 60),
]


def _thinned(answer: RunAnswer, most: int) -> RunAnswer:
    kept = kept_points(len(answer.trajectory.step), most)
    columns = {name: values[kept] for name, values in answer.trajectory if isinstance(values, np.ndarray)}
    return answer.model_copy(update={"trajectory": answer.trajectory.model_copy(update=columns)})


class Recorder:
    """One scene. `made` is its answer, if that is at hand."""

    def __init__(self, scene: TalkScene, context: Context, made: ComparisonAnswer | None = None) -> None:
        self._scene, self._context = scene, context
        self._slider: SliderAnswer | None = None
        self._requests, self._opening = [scene.request], 0
        self._answers = {0: made} if made and not scene.slider else {}
        self._planes: dict[tuple[int, int], tuple[Framing, SurfaceAnswer]] = {}
        self._coarsest = 0
        if scene.slider:
            self._slider = sliders(SliderRequest(request=scene.request, slider=scene.slider), context)
            [slider] = self._slider.sliders
            bodies = [with_value(self._slider.request, slider.places, value) for value in slider.values]
            if slider.places[0][0] != "problem":  # It may be a Python function, which no JSON holds.
                bodies = [body | {"problem": scene.request.problem} for body in bodies]
            self._requests, self._opening = [validated(ComparisonRequest, body) for body in bodies], slider.at

    @property
    def stops(self) -> int:
        return len(self._requests)

    def _answer(self, stop: int) -> ComparisonAnswer:
        if stop not in self._answers:
            self._answers[stop] = compare(self._requests[stop], self._context)
            if any(each.stopped_by == "time_limit" for each in self._answers[stop].runs):
                raise InputError("talk.out_of_time")
        return self._answers[stop]

    def _framing(self, stop: int, ground: int) -> Framing:
        """A slice or a principal plane follows its runs, and so must its frame."""
        own = runs_on(self._answer(stop), ground)
        stops = [self._opening]
        if self._requests[0].problem != self._requests[-1].problem:
            stops += [0, self.stops - 1]
        drawn = [runs_on(self._answer(each), ground) for each in stops]
        alike = [runs for runs in drawn if runs[0].parameters == own[0].parameters]
        return framing(self._scene, alike if alike and len(own[0].parameters) <= 2 else [own], self._context)

    def _landscape(
        self, stop: int, ground: int, runs: list[RunAnswer], cells: int
    ) -> tuple[Framing, SurfaceAnswer]:
        """The whole plane of two parameters doesn't depend on the runs, so it is drawn once."""
        opening = runs_on(self._answer(self._opening), ground)
        if len(runs[0].parameters) != 2 or runs[0].request.problem != opening[0].request.problem:
            frame = self._framing(stop, ground)
            return frame, landscape(self._scene, runs, frame, cells, self._context)
        if (ground, cells) not in self._planes:
            frame = self._framing(self._opening, ground)
            self._planes[ground, cells] = frame, landscape(self._scene, opening, frame, cells, self._context)
        return self._planes[ground, cells]

    def _stop(self, stop: int, detail: Detail, parts: Parts) -> dict[str, Any]:
        """`grounds` has a landscape, and the fits over its data, for each run that differs in its loss."""
        scene, context, whole = self._scene, self._context, self._answer(stop)
        answer = whole.model_copy(update={"runs": [_thinned(each, detail.points) for each in whole.runs]})
        selected = scene.view.selected if (scene.view.selected or 0) < len(answer.runs) else None
        steps = max((each.trajectory.step for each in answer.runs), key=lambda steps: steps[-1])
        if has_fits := bool(answer.runs[0].fit) and scene.shows("fit"):
            steps = frames(steps, detail.frames, scene.view.cursor)
        grounds: dict[str, Any] = {}
        for ground in sorted(set(answer.landscapes)):
            if not context.watch.proceed():
                raise InputError("talk.out_of_time")
            frame, surface = self._landscape(stop, ground, runs_on(answer, ground), detail.cells)
            entry = grounds[str(ground)] = {"surface": parts.add(surface), "in_sight": as_view(frame.box)}
            if has_fits:
                entry["picture"] = record_fits(scene, answer, ground, steps, parts, context)
            is_mapped = scene.view.mode == "basins" and surface.plane.kind != "principal"
            if is_mapped and answer.landscapes[selected or 0] == ground:
                basins = basin_map(answer.runs[selected or 0], surface, detail.cells, context)
                entry["basins"] = {str(selected or 0): parts.add(basins)}
        return {"comparison": parts.add(answer), "steps": parts.add(steps), "grounds": grounds}

    def record(self, parts: Parts, room: int, later_stops: int) -> dict[str, Any]:
        """`parts` may grow to `room` bytes. Each stop takes its share, in as much detail as fits that."""
        ghosts = [run(each, self._context) for each in self._scene.view.pinned or ()]
        recorded = {"slider": parts.add(self._slider), "ghosts": parts.add(ghosts)}
        stops, finest = [], 0
        for stop in range(self.stops):
            before = parts.size
            # What the first stop adds, such as the data, the others mostly share.
            share = (room - before) * (1 if stop else min(2, self.stops)) / (self.stops - stop + later_stops)
            for level in range(finest, len(_DETAILS)):
                parts.shrink_to(before)
                entry = parts.add(self._stop(stop, _DETAILS[level], parts))
                if parts.size - before <= share:
                    break
            if parts.size > room:
                raise TooLargeError("talk.too_large")
            self._coarsest, finest = max(self._coarsest, level), max(0, level - 1)
            stops.append(entry)
        return recorded | {"stops": stops}

    def notes(self) -> list[str]:
        scene, detail = self._scene, _DETAILS[self._coarsest]
        notes = []
        if self._coarsest:
            notes.append(say("talk.less_detail", points=detail.points))
        if scene.view.drawer:
            notes.append(say("talk.no_explore"))
        if scene.view.lessons:
            notes.append(say("talk.no_lesson"))
        if {"step", "start", "tools", "runs", "problem"} & set(scene.show or ()):
            notes.append(say("talk.no_controls"))
        return notes
