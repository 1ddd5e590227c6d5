"""Works out what the page would ask of the server for a scene, at each stop of its slider.

`frontend/js/stage/recording.js` answers the page from it.
"""

from typing import Any

import numpy as np

from descentlab.engine.descent import kept_points
from descentlab.messages import say
from descentlab.messages.errors import InputError
from descentlab.operations.context import Context
from descentlab.operations.convergence.convergence import convergence
from descentlab.operations.runs.models import ComparisonAnswer, RunAnswer
from descentlab.operations.runs.runs import compare, run
from descentlab.operations.surfaces.framing import as_view
from descentlab.operations.surfaces.models import SurfaceAnswer
from descentlab.operations.talks.detail import FULL, Detail, record_within
from descentlab.operations.talks.fits import frames, record_fits
from descentlab.operations.talks.landscapes import Framing, basin_map, framing, landscape, runs_on
from descentlab.operations.talks.models import SliderAnswer, SliderRequest, TalkScene
from descentlab.operations.talks.parts import Parts
from descentlab.operations.talks.sliders import request_at, sliders

_THEORY_CHARTS = ("distance", "axes")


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
        self._coarsest = FULL
        if scene.slider:
            self._slider = sliders(SliderRequest(request=scene.request, slider=scene.slider), context)
            [slider] = self._slider.sliders
            pinned, self._opening = self._slider.request, slider.at
            self._requests = [
                request_at(scene.request, pinned, slider, at) for at in range(len(slider.values))
            ]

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
        if self._slider and "problem" in self._slider.sliders[0].places[0]:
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
        answer = whole.model_copy(update={"runs": [_thinned(each, detail["points"]) for each in whole.runs]})
        selected = next((at for at in range(len(answer.runs)) if at == scene.view.selected), 0)
        steps = max((each.trajectory.step for each in answer.runs), key=lambda steps: steps[-1])
        if has_fits := bool(answer.runs[0].fit) and scene.shows("fit"):
            steps = frames(steps, detail["frames"], scene.view.cursor)
        grounds: dict[str, Any] = {}
        for ground in sorted(set(answer.landscapes)):
            if not context.watch.proceed():
                raise InputError("talk.out_of_time")
            frame, surface = self._landscape(stop, ground, runs_on(answer, ground), detail["cells"])
            entry = grounds[str(ground)] = {
                "surface": parts.add(surface, "cells"),
                "in_sight": as_view(frame.box),
            }
            if has_fits:
                is_rough = detail["frames"] < FULL["frames"]
                entry["picture"] = record_fits(scene, answer, ground, steps, is_rough, parts, context)
            is_mapped = scene.view.mode == "basins" and surface.plane.kind != "principal"
            if is_mapped and answer.landscapes[selected] == ground:
                basins = basin_map(answer.runs[selected], surface, detail["cells"], context)
                entry["basins"] = {str(selected): parts.add(basins, "cells")}
        recorded = {"comparison": parts.add(answer, "points"), "steps": parts.add(steps), "grounds": grounds}
        charts = [chart for chart in (scene.view.curves or {}).values() if isinstance(chart, dict)]
        if any(chart.get("quantity") in _THEORY_CHARTS for chart in charts):
            request = self._requests[stop].model_copy(update={"max_points": detail["points"]})
            recorded["convergence"] = parts.add(convergence(request, context), "points")
        return recorded

    def demand(self) -> int:
        """Roughly the bytes that it would take in full detail."""
        trial = Parts()
        self._stop(self._opening, FULL, trial)
        return trial.size * self.stops

    def record(self, parts: Parts, budget: float) -> dict[str, Any]:
        end = parts.size + budget
        ghosts = [run(each, self._context) for each in self._scene.view.pinned or ()]
        recorded = {"slider": parts.add(self._slider), "ghosts": parts.add(ghosts)}
        stops, self._coarsest = record_within(end - parts.size, self.stops, self._stop, parts)
        self._answers.clear()
        return recorded | {"stops": stops}

    def notes(self) -> list[str]:
        scene, least = self._scene, self._coarsest
        notes = [say(f"talk.fewer_{name}", count=least[name]) for name in FULL if least[name] < FULL[name]]
        if scene.view.drawer:
            notes.append(say("talk.no_explore"))
        if scene.view.lessons:
            notes.append(say("talk.no_lesson"))
        if {"step", "start", "tools", "runs", "problem"} & set(scene.show or ()):
            notes.append(say("talk.no_controls"))
        return notes
