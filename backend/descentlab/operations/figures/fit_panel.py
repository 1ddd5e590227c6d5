"""The data of a figure's runs, with what each makes of it at any step."""

from typing import Any, NamedTuple

import numpy as np

from descentlab.compiled.arrays import Vector
from descentlab.messages import say
from descentlab.operations.context import Context
from descentlab.operations.figures.style import Trace, light_colours, plain_text, run_colour, styled_axis
from descentlab.operations.fits.picture_models import FitPictureAnswer, FitPictureRequest, Variable
from descentlab.operations.fits.pictures import drawn_values, fit_picture
from descentlab.operations.fits.predictions import fitted_problem
from descentlab.operations.runs.models import ComparisonAnswer, RunAnswer
from descentlab.problems.regression.regression import Regression
from descentlab.tables.table import MILLISECONDS_A_DAY

_AXES = {"xaxis": "x3", "yaxis": "y3", "showlegend": False}
_RESOLUTION = 80
_MARGIN = 0.08
_SYMBOLS = "circle", "diamond", "square", "triangle-up", "triangle-down", "bowtie", "hourglass"


class _Fitted(NamedTuple):
    place: int  # Among the runs.
    run: RunAnswer
    request: FitPictureRequest
    problem: Regression
    picture: FitPictureAnswer


def _fitted(index: int, run: RunAnswer, context: Context) -> _Fitted:
    request = FitPictureRequest(problem=run.request.problem, seed=run.request.seed, resolution=_RESOLUTION)
    return _Fitted(index, run, request, fitted_problem(request, context), fit_picture(request, context))


def _along(variable: Variable, values: Any) -> Vector:
    """Plotly reads dates as milliseconds."""
    return np.asarray(values, float) * (MILLISECONDS_A_DAY if variable.is_date else 1)


def _class_colour(index: int) -> str:
    return run_colour(-1 - index)  # From the end, where the runs' own are seldom taken.


def _axis_of(variable: Variable, values: Vector, margin: float, title: str | None = None) -> dict[str, Any]:
    low, high = np.nanmin(values), np.nanmax(values)
    room = margin * (high - low) if high > low else 1.0
    span = _along(variable, [low - room, high + room]).tolist()
    return styled_axis(title or variable.name, range=span, type="date" if variable.is_date else "linear")


class FitPanel:
    """A curve, a boundary, regions, a table of confusions, or else predicted against actual values."""

    def __init__(self, comparison: ComparisonAnswer, selected: int, context: Context) -> None:
        def subject(run: RunAnswer) -> list[Any]:
            return [getattr(run.request.problem, name, None) for name in ("dataset", "target", "features")]

        runs = comparison.runs
        own = _fitted(selected, runs[selected], context)
        self.picture, self.kind = own.picture, own.picture.kind
        # Regions and tables can't lie on each other, so only the selected run's are drawn.
        others = [
            _fitted(index, run, context)
            for index, run in enumerate(runs)
            if index != selected
            and subject(run) == subject(own.run)
            and self.kind not in ("regions", "confusion")
        ]
        alike = (self.kind, self.picture.rows.target.name)
        self._fits = [
            *(fit for fit in others if (fit.picture.kind, fit.picture.rows.target.name) == alike),
            own,
        ]
        self._classes = [
            plain_text(name if isinstance(name, str) else f"{name:g}") for name in self.picture.classes or ()
        ]

    def axes(self) -> tuple[dict[str, Any], dict[str, Any]]:
        picture, target = self.picture, self.picture.rows.target
        if picture.x is None:
            actual, predicted = say("page_data.actual", name=target.name), say("page_data.predicted")
            if self.kind == "confusion":
                names = {
                    "tickvals": list(range(len(self._classes))),
                    "ticktext": self._classes,
                    "showgrid": False,
                }
                return styled_axis(predicted, **names), styled_axis(actual, autorange="reversed", **names)
            return _axis_of(target, target.values, _MARGIN, actual), _axis_of(
                target, target.values, _MARGIN, predicted
            )
        across = _axis_of(picture.rows.features[0], picture.x, 0)
        if picture.y is not None:
            return across, _axis_of(picture.rows.features[1], picture.y, 0)
        names = {"tickvals": [0, 1], "ticktext": self._classes} if self._classes else {}
        return across, _axis_of(target, target.values, _MARGIN) | names

    def data(self) -> list[Trace]:
        """What doesn't move: the rows, hollow where held out, or the line of perfect predictions."""
        picture, rows = self.picture, self.picture.rows
        muted = light_colours()["muted"]
        if picture.x is None:
            ends = _along(rows.target, [rows.target.values.min(), rows.target.values.max()])
            line = {
                "x": ends,
                "y": ends,
                "mode": "lines",
                "line": {"color": muted, "width": 1, "dash": "dot"},
            }
            return [] if self.kind == "confusion" else [_AXES | line | {"hoverinfo": "skip"}]
        x, y = (_along(variable, variable.values) for variable in [*rows.features, rows.target][:2])
        groups = np.zeros(len(x), int)
        if picture.y is not None:
            groups = (
                rows.target.values if picture.threshold is None else rows.target.values > picture.threshold
            ).astype(int)
        return [
            _AXES
            | {
                "x": x[groups == group],
                "y": y[groups == group],
                "mode": "markers",
                "meta": "rows",
                "name": self._classes[group] if self._classes and picture.y is not None else "",
                "showlegend": bool(self._classes) and picture.y is not None,
                "marker": {
                    "color": muted if picture.y is None else _class_colour(group),
                    "size": 6 if len(x) <= 150 else 4.5,
                    "opacity": 0.75,
                    "symbol": [
                        _SYMBOLS[group % len(_SYMBOLS)] + "-open" * (row < 0)
                        for row in rows.training_row[groups == group].tolist()
                    ],
                },
            }
            for group in np.unique(groups).tolist()
        ]

    def fits_at(self, step: int) -> list[Trace]:
        """Each run's, at its last kept point up to that step."""
        traces = []
        for fit in self._fits:
            trajectory = fit.run.trajectory
            point = trajectory.params[trajectory.step.searchsorted(step, "right") - 1]
            drawn = self._drawn(fit, drawn_values(fit.problem, fit.request, point[None])[1][0])
            traces.append(_AXES | drawn | {"meta": "fit", "name": "", "legendgroup": str(fit.place)})
        return traces

    def _drawn(self, fit: _Fitted, values: Any) -> Trace:
        picture, target, colour = fit.picture, fit.picture.rows.target, run_colour(fit.place)
        line, count = {"color": colour, "width": 2.25}, len(self._classes)
        if self.kind == "residuals":
            marker = {"color": colour, "size": 5, "opacity": 0.7}
            return {
                "x": _along(target, target.values),
                "y": _along(target, values),
                "mode": "markers",
                "marker": marker,
            }
        heatmap = {"type": "heatmap", "showscale": False}
        if self.kind == "confusion":
            trained, edges = picture.rows.training_row >= 0, np.arange(count + 1) - 0.5
            counts = np.histogram2d(target.values[trained], values[trained], [edges, edges])[0]
            shades = [light_colours()["paper"], colour]
            return heatmap | {"z": counts, "zmin": 0, "colorscale": shades, "texttemplate": "%{z}"}
        x, *y = map(_along, picture.rows.features, [picture.x, picture.y])
        if self.kind == "curve":
            return {"x": x, "y": _along(target, values), "mode": "lines", "line": line}
        grid = {"x": x, "y": y[0], "hoverinfo": "skip"}
        if self.kind == "regions":
            look = {
                "zmin": 0,
                "zmax": count - 1,
                "colorscale": [*map(_class_colour, range(count))],
                "opacity": 0.2,
            }
            return heatmap | grid | look | {"z": np.floor(values).astype(np.float32)}
        level = {"start": picture.threshold, "end": picture.threshold, "size": 1, "coloring": "none"}
        return grid | {"type": "contour", "z": values.astype(np.float32), "contours": level, "line": line}
