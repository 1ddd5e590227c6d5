"""The picture of a problem's loss, with paths and minima placed in it."""

import numpy as np

from descentlab.compiled.arrays import Matrix, Vector
from descentlab.defaults.planning import choose_start
from descentlab.messages import say
from descentlab.messages.errors import InputError
from descentlab.operations.context import Context
from descentlab.operations.surfaces import framing, planes
from descentlab.operations.surfaces.allowed import allowed_in, outline
from descentlab.operations.surfaces.heights import Heights
from descentlab.operations.surfaces.minima import KnownMinimum, known_minima
from descentlab.operations.surfaces.models import DrawnPath, Minimum, Plane, SurfaceAnswer, SurfaceRequest
from descentlab.operations.surfaces.packing import packed
from descentlab.operations.surfaces.painting import paint_arrows, paint_curve, paint_grid, values_at
from descentlab.outcome.point import Point, length
from descentlab.problems.function import FunctionProblem
from descentlab.problems.problem import Problem
from descentlab.runtime.limits import limits, round_size

_DRAWING_NANOSECONDS = 8e7
_FEWEST_ROWS = 200
_MOST_WIDENING = 12
_CURVATURE_NANOSECONDS = 2e7


def _checked_paths(request: SurfaceRequest, size: int) -> list[Matrix]:
    if request.columns * request.rows > limits().max_cells:
        raise InputError("surface.too_many_cells", ("columns",), limit=limits().max_cells)
    if len(request.paths) > 2 * limits().max_runs:
        raise InputError("surface.too_many_paths", ("paths",), limit=2 * limits().max_runs)
    if request.through is not None and len(request.through) != size:
        raise InputError("surface.point", ("through",), count=size)
    for index, path in enumerate(request.paths):
        if not path or any(len(point) != size for point in path):
            raise InputError("surface.point", ("paths", index), count=size)
    return [np.array(path) for path in request.paths]


def _for_drawing(problem: Problem, points: int) -> Problem:
    if not problem.rows or points * problem.gradient_cost <= _DRAWING_NANOSECONDS:
        return problem
    return problem.sample(
        round_size(_DRAWING_NANOSECONDS / points / problem.row_cost, _FEWEST_ROWS, problem.rows)
    )


class _Subject:
    """The paths and minima that a picture is about."""

    def __init__(self, problem: Problem, drawn: Problem, paths: list[Matrix], seed: int) -> None:
        self.problem = problem
        followed = paths or [choose_start(problem, None, seed)[None]]
        self.starts = np.array([path[0] for path in followed])
        undiverged, lowest = [], []
        for path in followed:
            losses = np.nan_to_num(drawn.losses(path), nan=np.inf)
            # Points far above the start belong to a divergence, which mustn't wreck the view.
            undiverged.append(path[~(losses > losses[0] + 2 * (losses[0] - losses.min()))])
            lowest.append((losses.min(), path[losses.argmin()]))
        ranked = sorted(range(len(followed)), key=lambda at: lowest[at][0])
        self.minima = known_minima(problem, [lowest[at][1] for at in ranked])
        # A kink is no known minimum, but a path that rests there shows where to look. So does any fit's.
        rests = [
            lowest[at][1]
            for at in ranked
            if len(undiverged[at]) > 1 and (problem.rows or framing.settles(undiverged[at]))
        ]
        self.goals = [known.params for known in self.minima] or rests
        if self.goals:
            self.undiverged = np.vstack(undiverged)
            self.through = (rests or self.goals)[0]
        else:
            self.undiverged = np.vstack([framing.near_start(path) for path in undiverged])
            self.through = self.undiverged[np.nan_to_num(drawn.losses(self.undiverged), nan=np.inf).argmin()]
        if problem.convex and self.minima:
            self.through = self.minima[0].params

    def plane(self, request: SurfaceRequest) -> Plane:
        through = self.through if request.through is None else np.array(request.through)
        if request.axes == "principal" and (found := planes.principal(self.undiverged, through)):
            return found
        names = request.axes if isinstance(request.axes, list) else list(self.problem.parameters[:2])
        return planes.along_parameters(self.problem.parameters, names, through)

    def box(self, plane: Plane) -> Matrix:
        """With a constraint's whole region, unless that would dwarf the paths."""
        box, terms = self._box_of_paths(plane), self.problem.terms
        if not (terms and terms.bounded):
            return box
        wider = framing.including(box, outline(terms, plane, 0.0))
        return wider if np.ptp(wider, axis=1).max() <= _MOST_WIDENING * np.ptp(box, axis=1).max() else box

    def _box_of_paths(self, plane: Plane) -> Matrix:
        starts = planes.coordinates(plane, self.starts)
        preset = self.problem.preset if isinstance(self.problem, FunctionProblem) else None
        if preset and plane.kind != "principal":
            return framing.including(np.array(preset.view)[plane.directions.argmax(axis=1)], starts)
        goals = planes.coordinates(plane, np.array(self.goals).reshape(-1, len(plane.origin)))
        box = framing.framing(starts, goals, planes.coordinates(plane, self.undiverged))
        if self.problem.rows or self.problem.convex or plane.kind != "whole":
            return box
        return framing.with_surroundings(
            box, lambda places: np.isfinite(values_at(self.problem, plane, places, False)[0])
        )


def _drawn_path(drawn: Problem, plane: Plane, path: Matrix, heights: Heights | None) -> DrawnPath:
    places = planes.coordinates(plane, path)
    losses, slopes = values_at(drawn, plane, places, with_slopes=heights is None)
    if heights is None:
        return DrawnPath(x=places[:, 0], y=None, loss=losses, height=None, slope=slopes[:, 0])
    return DrawnPath(x=places[:, 0], y=places[:, 1], loss=losses, height=heights.of(losses), slope=None)


def _marked(known: KnownMinimum, plane: Plane, widths: Vector) -> Minimum:
    place = planes.coordinates(plane, known.params[None])
    x, *y = place[0].tolist()
    off_plane = length(planes.points_at(plane, place)[0] - known.params)
    return Minimum(**known._asdict(), x=x, y=y[0] if y else None, in_plane=off_plane <= 1e-3 * widths.min())


def _frame(request: SurfaceRequest, subject: _Subject, plane: Plane) -> tuple[Matrix, bool]:
    """The box, and whether its axes have equal scale."""
    axes = len(plane.labels)
    box = framing.as_box(request.view, axes) if request.view else np.clip(subject.box(plane), -1e300, 1e300)
    if axes == 1 or not request.aspect:
        return box, False
    point = Point(subject.problem, subject.through, _CURVATURE_NANOSECONDS)
    stretch = 1.0 if request.view else framing.natural_stretch(point, plane, box)
    return np.clip(framing.widened(box, request.aspect / stretch), -1e307, 1e307), stretch == 1


def surface(request: SurfaceRequest, context: Context) -> SurfaceAnswer:
    """The loss along one parameter or over a plane, framed around the paths and the minimum."""
    problem = context.problem(request)
    paths = _checked_paths(request, len(problem.parameters))
    is_curve = len(request.axes if isinstance(request.axes, list) else problem.parameters) == 1
    drawn = _for_drawing(problem, request.columns * (1 if is_curve else request.rows) + sum(map(len, paths)))
    with np.errstate(all="ignore"), problem.looking_around():
        subject = _Subject(problem, drawn, paths, request.seed)
        plane = subject.plane(request)
        box, equal_scale = _frame(request, subject, plane)
        widths = box[:, 1] - box[:, 0]
        curve = grid = heights = arrows = None
        if is_curve:
            curve = paint_curve(drawn, plane, box, request.columns, planes.coordinates(plane, subject.starts))
        else:
            grid, heights = paint_grid(drawn, plane, box, request.columns, request.rows)
            if request.arrows:
                aspect = request.aspect or request.columns / request.rows
                arrows = paint_arrows(drawn, plane, box, request.arrows, aspect)
        packed_grid = packed(grid, heights) if request.packed and grid and heights else None
        drawn_paths = [] if packed_grid else [_drawn_path(drawn, plane, path, heights) for path in paths]
    notes = [say(f"surface.{plane.kind}", count=len(problem.parameters))] if plane.kind != "whole" else []
    if request.aspect and not equal_scale and not is_curve:
        notes.append(say("surface.stretched"))
    allowed = allowed_in(problem.terms, plane, box) if problem.terms and problem.terms.constraint else None
    if allowed and plane.kind != "whole":
        notes.append(say("surface.shadow"))
    if drawn is not problem:
        notes.append(say("surface.sampled", sampled=drawn.rows, rows=problem.rows))
    return SurfaceAnswer(
        parameters=list(problem.parameters),
        plane=plane,
        view=framing.as_view(box),
        equal_scale=equal_scale,
        grid=None if packed_grid else grid,
        packed_grid=packed_grid,
        curve=curve,
        paths=drawn_paths,
        arrows=arrows,
        allowed=allowed,
        minima=[_marked(known, plane, widths) for known in subject.minima],
        best_loss=subject.minima[0].loss if subject.minima else None,
        sampled_rows=None if drawn is problem else drawn.rows,
        notes=notes,
    )
