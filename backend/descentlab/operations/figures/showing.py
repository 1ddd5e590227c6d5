"""The figure of `plot()`: the runs, with their data beside them, and frames to play them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from descentlab.messages import say
from descentlab.operations.animations.filming import schedule
from descentlab.operations.context import Context
from descentlab.operations.figures.fit_panel import FitPanel
from descentlab.operations.figures.plots import Trace, runs_figure
from descentlab.operations.runs.models import ComparisonAnswer

_SECONDS, _FRAME_MILLISECONDS = 4, 110


def _add_fit(figure: go.Figure, panel: FitPanel, last: int) -> None:
    """Over the loss curves, as on the page."""
    across, up = panel.axes()
    figure.add_traces([*panel.data(), *panel.fits_at(last)])
    figure.data = sorted(figure.data, key=lambda trace: trace.xaxis == "x2")
    figure.update_layout(
        xaxis3=across | {"domain": figure.layout.xaxis2.domain, "anchor": "y3"},
        yaxis3=up | {"domain": [0.45, 1], "anchor": "x3"},
        xaxis_domain=[0, 0.48],
        yaxis2_domain=[0, 0.3],
        height=640,
    )


def _path_until(path: Any, step: int) -> Trace:
    count = np.searchsorted(path.customdata, step, "right")
    sizes = np.append(path.marker.size[: count - 1], path.marker.size[-1])
    return {"x": path.x[:count], "y": path.y[:count], "marker": {"size": sizes}}


def _dot_on(curve: Any, step: int) -> Trace:
    at = np.searchsorted(curve.x, step, "right") - 1
    look = {"mode": "markers", "marker": {"color": curve.line.color, "size": 9}, "hoverinfo": "skip"}
    place = {"xaxis": "x2", "yaxis": "y2", "legendgroup": curve.legendgroup, "showlegend": False}
    return {"x": [curve.x[at]], "y": [curve.y[at]], **look, **place}


def _controls(steps: list[int]) -> dict[str, Any]:
    def showing(label: str, frames: Any, **more: Any) -> dict[str, Any]:
        timing = {
            "frame": {"duration": _FRAME_MILLISECONDS},
            "transition": {"duration": 0},
            "mode": "immediate",
        }
        return {"label": label, "method": "animate", "args": [frames, timing | more]}

    place = {"y": 0, "yanchor": "top", "xanchor": "left", "pad": {"t": 60}}
    buttons = [showing(say("page.play"), None, fromcurrent=True), showing(say("page.pause"), [None])]
    slider = {"steps": [showing(f"{step:,}", [str(step)]) for step in steps], "active": len(steps) - 1}
    return {
        "updatemenus": [
            place | {"type": "buttons", "direction": "left", "x": 0, "buttons": buttons, "showactive": False}
        ],
        "sliders": [
            place | slider | {"x": 0.2, "len": 0.8, "currentvalue": {"visible": False}, "minorticklen": 0}
        ],
    }


def _add_frames(figure: go.Figure, panel: FitPanel | None, last: int) -> None:
    """Paths grow, a dot runs along each loss curve, and the fits follow."""
    traces = dict(enumerate(figure.data))
    paths = {at: trace for at, trace in traces.items() if trace.legendgroup and not trace.xaxis}
    fits = [at for at, trace in traces.items() if trace.xaxis == "x3" and trace.meta == "fit"]
    curves = [trace for trace in figure.data if trace.xaxis == "x2"]
    figure.add_traces([_dot_on(curve, last) for curve in curves])
    steps = [step for step, _ in schedule(last, _SECONDS)]
    figure.frames = [
        {
            "name": str(step),
            "traces": [*paths, *fits, *range(len(traces), len(figure.data))],
            "data": [
                *(_path_until(path, step) for path in paths.values()),
                *(panel.fits_at(step) if panel else ()),
                *(_dot_on(curve, step) for curve in curves),
            ],
        }
        for step in steps
    ]
    figure.update_layout(_controls(steps), height=figure.layout.height + 70)


@np.errstate(all="ignore")
def shown_figure(
    comparison: ComparisonAnswer, context: Context, axes: Sequence[str] | None, selected: int, play: bool
) -> go.Figure:
    figure = runs_figure(comparison, context, axes, selected)
    last = max(run.steps for run in comparison.runs)
    panel = FitPanel(comparison, selected, context) if comparison.runs[selected].fit else None
    if panel:
        _add_fit(figure, panel, last)
    if play:
        _add_frames(figure, panel, last)
    return figure
