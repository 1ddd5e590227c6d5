"""Plotly figures in the playground's colours."""

import json
import re
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
import plotly.graph_objects as go
from plotly.colors import hex_to_rgb

from descentlab.messages import say
from descentlab.operations.context import Context
from descentlab.operations.figures.names import described_runs, problem_title, run_labels
from descentlab.operations.runs.models import ComparisonAnswer, RunAnswer
from descentlab.operations.surfaces.models import SurfaceAnswer, SurfaceRequest
from descentlab.operations.surfaces.surface import surface as surface_of
from descentlab.operations.sweeps.models import SweepAnswer, SweptAxis
from descentlab.runtime.folders import frontend_folder
from descentlab.schema.validation import validated

Trace = dict[str, Any]

# The mode bar has a button that sends the chart to an outside service.
CONFIG = {"displaylogo": False, "showSendToCloud": False, "responsive": True}
ASPECT = 1.2  # Of the landscape.
_VALUE_AT_POINT = "(%{x:.4g}, %{y:.4g}): %{customdata:.5g}<extra></extra>"
_MOST_DOTS = 120
_WIDE_RANGE = 100  # Losses that differ by this factor get a logarithmic axis.


def plain_text(text: str) -> str:
    """Plotly renders HTML, expands %{…} and typesets $…$. This keeps text as text."""
    return re.sub(r"[&<>%$]", lambda mark: f"&#{ord(mark[0])};", text)


@cache
def _palette() -> Any:
    return json.loads((frontend_folder() / "palette.json").read_bytes())


def _colours() -> dict[str, str]:
    return dict(_palette()["light"])


def _run_colour(index: int) -> str:
    colours = [colour for name, colour in _colours().items() if name.startswith("run-")]
    return colours[index % len(colours)]


def _axis(title: str, **more: Any) -> dict[str, Any]:
    colours = _colours()
    return {
        "title": {"text": plain_text(title), "standoff": 6, "font": {"color": colours["ink"]}},
        "gridcolor": colours["grid"],
        "linecolor": colours["rule"],
        "tickcolor": colours["rule"],
        "ticks": "outside",
        "showline": True,
        "zeroline": False,
        "exponentformat": "power",
        "minorloglabels": "none",
        "automargin": True,
        **more,
    }


def _figure(title: str, traces: list[Trace], **layout: Any) -> go.Figure:
    colours = _colours()
    shared = {
        "template": "none",
        "title": {"text": plain_text(title), "x": 0.01, "font": {"size": 17, "color": colours["ink"]}},
        "font": {"family": "system-ui, sans-serif", "size": 12, "color": colours["muted"]},
        "paper_bgcolor": colours["paper"],
        "plot_bgcolor": colours["paper"],
        "margin": {"l": 60, "r": 20, "t": 68, "b": 50},
        "legend": {"orientation": "h", "x": 0, "y": 0, "yref": "container", "yanchor": "bottom"},
        "modebar": {"remove": ["sendChartToCloud", "select", "lasso"]},
        "height": 520,
    }
    return go.Figure(traces, shared | layout)


def _ground(surface: SurfaceAnswer) -> Trace:
    colours, grid = _colours(), surface.grid
    if surface.curve:
        line = {"color": colours["contour"], "width": 2.5}
        return {"x": surface.curve.x, "y": surface.curve.loss, "line": line, "name": "", "showlegend": False}
    assert grid
    size = 1 / (len(grid.levels) - 1)
    style = _palette()["contours"]
    line_colour = f"rgba{(*hex_to_rgb(colours['contour']), style['line_opacity'])}"
    return {
        "type": "contour",
        "x": grid.x,
        "y": grid.y,
        "z": grid.height.astype(np.float32),
        "customdata": grid.loss,
        "meta": grid.levels.tolist(),
        "hovertemplate": _VALUE_AT_POINT,
        "contours": {"start": size, "end": 1 - size / 2, "size": size},
        "colorscale": [(height, colours[name]) for height, name in style["shades"]],
        "line": style["line"] | {"color": line_colour},
        "showscale": False,
    }


def _marks(x: Any, y: Any, label: str, symbol: str, position: str) -> Trace:
    colours = _colours()
    marker = {"symbol": symbol, "size": 9, "color": colours["paper"]}
    return {
        "x": x,
        "y": y,
        "name": label,
        "mode": "markers+text",
        "text": [label],
        "textposition": position,
        "textfont": {"color": colours["ink"]},
        "marker": marker | {"line": {"color": colours["ink"], "width": 1.75}},
        "showlegend": False,
    }


def _allowed(surface: SurfaceAnswer) -> list[Trace]:
    """The boundary of a constraint's region."""
    if not (allowed := surface.allowed):
        return []
    if surface.curve:
        x, y = np.repeat(allowed.x, 3), np.tile([*surface.curve.loss_range, np.nan], len(allowed.x))
    else:
        x, y = (np.resize(np.asarray(values), len(allowed.x) + 1) for values in (allowed.x, allowed.y))
    line = {"color": _colours()["ink"], "width": 2}
    return [
        {"x": x, "y": y, "name": say("library.allowed"), "mode": "lines", "line": line, "hoverinfo": "skip"}
    ]


def _landscape(
    surface: SurfaceAnswer, comparison: ComparisonAnswer, selected: int, drawn: list[int], labels: list[str]
) -> list[Trace]:
    """A path that descends another loss than the one shown is dashed."""
    traces = [_ground(surface)]
    for index, path in zip(drawn, surface.paths, strict=True):
        count, answer = len(path.x), comparison.runs[index]
        dash = "solid" if comparison.landscapes[index] == comparison.landscapes[selected] else "dash"
        sizes = np.append(np.full(count - 1, 4 if count <= _MOST_DOTS else 0), 9)
        traces.append(
            {
                "x": path.x,
                "y": path.loss if path.y is None else path.y,
                "name": labels[index],
                "legendgroup": str(index),
                "mode": "lines+markers",
                "line": {"color": _run_colour(index), "width": 1.75, "dash": dash},
                "marker": {"size": sizes, "opacity": 1, "line": {"width": 0}},
                "customdata": answer.trajectory.step,
                "hovertemplate": f"{say('library.step')} %{{customdata}}: (%{{x:.5g}}, %{{y:.5g}})",
            }
        )
    first = traces[1 + drawn.index(selected)]
    traces += _allowed(surface)
    traces.append(_marks(first["x"][:1], first["y"][:1], say("library.start"), "circle", "top right"))
    if minima := surface.minima:
        name = say("library.closed_form" if minima[0].source == "closed_form" else "library.minimum")
        heights = [minimum.loss if minimum.y is None else minimum.y for minimum in minima]
        traces.append(_marks([minimum.x for minimum in minima], heights, name, "x-thin", "bottom right"))
    return traces


def _loss_curves(answers: Sequence[RunAnswer], labels: list[str], drawn: list[int]) -> list[Trace]:
    return [
        {
            "x": answer.trajectory.step,
            "y": losses,
            "xaxis": "x2",
            "yaxis": "y2",
            "name": f"{labels[index]} ({say('library.holdout')})" if held else labels[index],
            "legendgroup": str(index),
            "showlegend": bool(held) or index not in drawn,
            "mode": "lines" if len(losses) > 1 else "markers",
            "line": {"color": _run_colour(index), "width": 1.75, "dash": "dot" if held else "solid"},
        }
        for index, answer in enumerate(answers)
        for held, losses in enumerate((answer.trajectory.loss, answer.trajectory.holdout_loss))
        if losses is not None
    ]


def _suits_log(losses: Any) -> bool:
    """A logarithmic axis would drop zero and negative values."""
    finite = losses[np.isfinite(losses)]
    return bool(len(finite) and 0 < finite.min() < finite.max() / _WIDE_RANGE)


def _surface_under(
    comparison: ComparisonAnswer, context: Context, axes: Sequence[str] | None, selected: int
) -> tuple[SurfaceAnswer, list[int]]:
    """The selected run's landscape, and the runs whose paths it shows."""
    first = comparison.runs[selected]
    drawn = comparison.drawn_with(selected)
    if axes is None and len(first.parameters) > 2 and first.steps:
        axes = "principal"
    asked = {
        "problem": first.request.problem,
        "seed": first.request.seed,
        "axes": axes if axes is None or isinstance(axes, str) else list(axes),
        "paths": [comparison.runs[index].trajectory.params.tolist() for index in drawn],
        "aspect": ASPECT,
    }
    return surface_of(validated(SurfaceRequest, asked), context), drawn


def runs_figure(
    comparison: ComparisonAnswer,
    context: Context,
    axes: Sequence[str] | None,
    selected: int,
    described: bool = False,
) -> go.Figure:
    """The selected run's landscape with the paths on it, beside the loss curves."""
    surface, drawn = _surface_under(comparison, context, axes, selected)
    answers = comparison.runs
    names = (described_runs if described else run_labels)(answers, comparison.labels)
    labels = [plain_text(name) for name in names]
    curves = _loss_curves(answers, labels, drawn)
    notes = [say("page.landscape_of", run=names[selected])] * any(comparison.landscapes) + surface.notes
    logarithmic = _suits_log(np.concatenate([curve["y"] for curve in curves]))
    framed = {"mirror": True, "showgrid": bool(surface.curve), "constrain": "domain"}
    titles = [*surface.plane.labels, say("library.loss")]
    upright = _axis(titles[1], range=surface.curve.loss_range if surface.curve else surface.view.y, **framed)
    figure = _figure(
        problem_title(answers[selected].request),
        _landscape(surface, comparison, selected, drawn, labels) + curves,
        xaxis=_axis(titles[0], range=surface.view.x, domain=[0, 0.5], **framed),
        yaxis=upright | ({"scaleanchor": "x"} if surface.equal_scale and surface.grid else {}),
        xaxis2=_axis(say("library.step"), domain=[0.6, 1], anchor="y2"),
        yaxis2=_axis(say("library.loss"), anchor="x2", type="log" if logarithmic else "linear"),
        showlegend=True,
    )
    return figure.update_layout(title_subtitle_text=plain_text(" ".join(notes)) or None)


def _swept(axis: SweptAxis) -> dict[str, Any]:
    return _axis(axis.vary, type=axis.scale)


def sweep_figure(answer: SweepAnswer, show: str) -> go.Figure:
    """A curve for one axis, and a map for two. Runs that were lost are gaps."""
    lost = np.isnan(answer.final_loss)
    values = np.where(lost, np.nan, getattr(answer, show))
    name = say("library.steps" if show == "steps" else "library.final_loss")
    title, logarithmic = problem_title(answer.request), _suits_log(values)
    if len(answer.axes) == 1:
        [axis] = answer.axes
        line = {"x": axis.values, "y": values, "mode": "lines+markers", "marker": {"color": _run_colour(1)}}
        return _figure(
            title, [line], xaxis=_swept(axis), yaxis=_axis(name, type="log" if logarithmic else "-")
        )
    across, up = answer.axes
    shades = np.log10(values) if logarithmic else values
    finite = shades[np.isfinite(shades)]
    low, middle, high = np.quantile(finite, [0, 0.5, 1]) if len(finite) else (0, 0, 1)
    heatmap = {
        "type": "heatmap",
        "x": across.values,
        "y": up.values,
        "z": shades.T,
        "zmin": low,
        # Runs that blew up would otherwise take the whole scale.
        "zmax": min(high, middle + (middle - low) / 2) if show == "final_loss" and low < middle else high,
        "customdata": values.T,
        "hovertemplate": _VALUE_AT_POINT,
        "colorscale": "Cividis",
        "colorbar": {"title": {"text": f"log₁₀ {name}" if logarithmic else name}, "outlinewidth": 0},
    }
    return _figure(title, [heatmap], xaxis=_swept(across), yaxis=_swept(up))
