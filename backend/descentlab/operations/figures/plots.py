"""The figure of some runs: their paths on the landscape, beside their loss curves."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go
from plotly.colors import hex_to_rgb

from descentlab.messages import say
from descentlab.operations.context import Context
from descentlab.operations.figures.names import described_runs, problem_title, run_labels
from descentlab.operations.figures.style import (
    VALUE_AT_POINT,
    Trace,
    light_colours,
    palette,
    plain_text,
    run_colour,
    styled_axis,
    styled_figure,
    suits_log,
)
from descentlab.operations.runs.models import ComparisonAnswer, RunAnswer
from descentlab.operations.surfaces.models import SurfaceAnswer, SurfaceRequest
from descentlab.operations.surfaces.surface import surface as surface_of
from descentlab.schema.validation import validated

# The mode bar has a button that sends the chart to an outside service.
CONFIG = {"displaylogo": False, "showSendToCloud": False, "responsive": True}
ASPECT = 1.2  # Of the landscape.
_MOST_DOTS = 120


def _ground(surface: SurfaceAnswer) -> Trace:
    colours, grid = light_colours(), surface.grid
    if surface.curve:
        line = {"color": colours["contour"], "width": 2.5}
        return {"x": surface.curve.x, "y": surface.curve.loss, "line": line, "name": "", "showlegend": False}
    assert grid
    size = 1 / (len(grid.levels) - 1)
    style = palette()["contours"]
    line_colour = f"rgba{(*hex_to_rgb(colours['contour']), style['line_opacity'])}"
    return {
        "type": "contour",
        "x": grid.x,
        "y": grid.y,
        "z": grid.height.astype(np.float32),
        "customdata": grid.loss,
        "meta": grid.levels.tolist(),
        "hovertemplate": VALUE_AT_POINT,
        "contours": {"start": size, "end": 1 - size / 2, "size": size},
        "colorscale": [(height, colours[name]) for height, name in style["shades"]],
        "line": style["line"] | {"color": line_colour},
        "showscale": False,
    }


def _marks(x: Any, y: Any, label: str, symbol: str, position: str) -> Trace:
    colours = light_colours()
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
    line = {"color": light_colours()["ink"], "width": 2}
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
                "line": {"color": run_colour(index), "width": 1.75, "dash": dash},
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
            "line": {"color": run_colour(index), "width": 1.75, "dash": "dot" if held else "solid"},
        }
        for index, answer in enumerate(answers)
        for held, losses in enumerate((answer.trajectory.loss, answer.trajectory.holdout_loss))
        if losses is not None
    ]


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
    logarithmic = suits_log(np.concatenate([curve["y"] for curve in curves]))
    framed = {"mirror": True, "showgrid": bool(surface.curve), "constrain": "domain"}
    titles = [*surface.plane.labels, say("library.loss")]
    upright = styled_axis(
        titles[1], range=surface.curve.loss_range if surface.curve else surface.view.y, **framed
    )
    figure = styled_figure(
        problem_title(answers[selected].request),
        _landscape(surface, comparison, selected, drawn, labels) + curves,
        xaxis=styled_axis(titles[0], range=surface.view.x, domain=[0, 0.5], **framed),
        yaxis=upright | ({"scaleanchor": "x"} if surface.equal_scale and surface.grid else {}),
        xaxis2=styled_axis(say("library.step"), domain=[0.6, 1], anchor="y2"),
        yaxis2=styled_axis(say("library.loss"), anchor="x2", type="log" if logarithmic else "linear"),
        showlegend=True,
    )
    return figure.update_layout(title_subtitle_text=plain_text(" ".join(notes)) or None)


def page_of(figure: go.Figure) -> str:
    """A web page that holds all that it needs."""
    return figure.to_html(config=CONFIG, include_plotlyjs=True, include_mathjax=False)
