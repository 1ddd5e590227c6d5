"""The figure of a sweep."""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from descentlab.messages import say
from descentlab.messages.errors import InputError
from descentlab.operations.figures.names import problem_title
from descentlab.operations.figures.style import (
    VALUE_AT_POINT,
    plain_text,
    run_colour,
    styled_axis,
    styled_figure,
    suits_log,
)
from descentlab.operations.sweeps.models import SweepAnswer, SweptAxis


def _swept(axis: SweptAxis) -> dict[str, Any]:
    return styled_axis(axis.vary, type=axis.scale)


def _paths_figure(answer: SweepAnswer) -> go.Figure:
    """Each parameter's end over the one axis. An intercept bears no penalty, and would dwarf the weights."""
    if answer.final_params is None or len(answer.axes) > 1:
        raise InputError("library.paths_need_one_axis", ("show",))
    [axis] = answer.axes
    ends = np.where(np.isnan(answer.final_loss), np.nan, answer.final_params.T)
    lines = [
        {
            "x": axis.values,
            "y": values,
            "name": plain_text(name),
            "mode": "lines",
            "line": {"color": run_colour(at)},
        }
        | ({"visible": "legendonly"} if axis.vary in ("l1", "l2") and name.startswith("intercept") else {})
        for at, (name, values) in enumerate(zip(answer.parameters, ends, strict=True))
    ]
    title = problem_title(answer.request)
    return styled_figure(
        title, lines, xaxis=_swept(axis), yaxis=styled_axis(say("library.end")), showlegend=True
    )


def _most_telling(answer: SweepAnswer) -> str:
    if answer.final_params is not None and [axis.vary for axis in answer.axes] in (["l1"], ["l2"]):
        return "final_params"
    arrived = np.isfinite(answer.final_loss)
    losses, steps = answer.final_loss[arrived], answer.steps[arrived]
    # Where all have converged to one loss, its picture would be of rounding.
    return "steps" if len(set(steps)) > 1 and np.allclose(losses, losses[0], 1e-10, 1e-12) else "final_loss"


def sweep_figure(answer: SweepAnswer, show: str | None) -> go.Figure:
    """A curve for one axis, and a map for two. Runs that were lost are gaps."""
    show = show or _most_telling(answer)
    if show == "final_params":
        return _paths_figure(answer)
    if getattr(answer, show) is None:
        raise InputError("library.not_included", ("show",), name=show)
    lost = np.isnan(answer.final_loss)
    values = np.where(lost, np.nan, getattr(answer, show))
    name = say("page.holdout_loss" if show == "holdout_loss" else f"library.{show}")
    title, logarithmic = problem_title(answer.request), suits_log(values)
    if len(answer.axes) == 1:
        [axis] = answer.axes
        line = {"x": axis.values, "y": values, "mode": "lines+markers", "marker": {"color": run_colour(1)}}
        return styled_figure(
            title, [line], xaxis=_swept(axis), yaxis=styled_axis(name, type="log" if logarithmic else "-")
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
        "zmax": min(high, middle + (middle - low) / 2) if show != "steps" and low < middle else high,
        "customdata": values.T,
        "hovertemplate": VALUE_AT_POINT,
        "colorscale": "Cividis",
        "colorbar": {"title": {"text": f"log₁₀ {name}" if logarithmic else name}, "outlinewidth": 0},
    }
    return styled_figure(title, [heatmap], xaxis=_swept(across), yaxis=_swept(up))
